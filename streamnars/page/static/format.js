// Numbers and times as a person reads them.

// With more places where two would round it to 0 or 1.
export function share(value) {
  let places = 2;
  while (value > 0 && value < 1 && places < 6 && Number(value.toFixed(places)) % 1 === 0) places++;
  return (value < 1 ? Math.min(value, 1 - 10 ** -places) : value).toFixed(places);
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const roughly = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 }).format;
export const count = (value) => value.toLocaleString("en");
export const amount = (value) => (value >= 1000 ? COMPACT : SMALL).format(value);

export function weight({ positive, negative }) {
  if (positive == null) return "by definition";
  return `${amount(positive)} for, ${amount(negative < 1e-9 ? 0 : negative)} against`;
}

const UNITS = [[86400, "d"], [3600, "h"], [60, "min"]];

export function duration(seconds) {
  const [size, name] = UNITS.find(([size]) => Math.abs(seconds) >= 2 * size) ?? [1, "s"];
  return `${roughly(seconds / size)}\u00a0${name}`;
}

// Smaller times are ticks, or seconds from a start.
const isDate = (time) => time >= 1e8 && time < 1e11;

export function moment(time) {
  if (!isDate(time)) return `t=${Number(time.toFixed(3))}`;
  return `${new Date(1000 * time).toISOString().slice(0, 19).replace("T", " ")}Z`;
}

export const tone = (frequency) => (frequency > 0.6 ? "yes" : frequency < 0.4 ? "no" : "mixed");
