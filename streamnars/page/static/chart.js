// One answer over time. A value holds until the next one, so every line is a staircase.

import { html, percent, svg } from "./dom.js";
import { moment, share } from "./format.js";

const LOSSES = { retracted: "retracted", forgotten: "forgotten", fell: "evidence fell" };

function staircase(steps, value) {
  return steps.flatMap(({ from, to, answer }) => {
    const y = (1 - value(answer)).toFixed(4);
    return [`${from.toFixed(4)},${y}`, `${to.toFixed(4)},${y}`];
  });
}

// The stretches of time in which there was an answer.
function stretches(steps) {
  const all = [[]];
  for (const step of steps) {
    if (step.answer) all.at(-1).push(step);
    else all.push([]);
  }
  return all.filter((stretch) => stretch.length);
}

function shapes(steps) {
  const upper = staircase(steps, (a) => 1 - (1 - a.frequency) * a.confidence);
  const lower = staircase(steps, (a) => a.frequency * a.confidence).reverse();
  return [
    svg("polygon", { class: "band", points: [...upper, ...lower].join(" ") }),
    svg("polyline", { class: "confidence", points: staircase(steps, (a) => a.confidence).join(" ") }),
    svg("polyline", { class: "frequency", points: staircase(steps, (a) => a.frequency).join(" ") }),
  ];
}

function describe({ time, reason, answer }) {
  const state = answer ? `f ${share(answer.frequency)}, c ${share(answer.confidence)}` : "no answer";
  return `${moment(time)}: ${state}${reason in LOSSES ? ` (${LOSSES[reason]})` : ""}`;
}

// `points` are {time, reason, answers}, oldest first. The last one holds until `end`.
export function chart(points, statement, end) {
  const start = points[0].time;
  const span = Math.max(end, points.at(-1).time) - start;
  // The margin keeps the newest value in sight.
  const x = (point, place) => 0.97 * (span > 0 ? (point.time - start) / span : place / points.length);
  const steps = points.map((point, place) => ({
    ...point,
    from: x(point, place),
    to: place + 1 < points.length ? x(points[place + 1], place + 1) : 1,
    answer: point.answers.find((answer) => answer.statement === statement),
  }));
  const losses = steps.filter((step) => step.reason in LOSSES);
  const kinds = Object.keys(LOSSES).filter((kind) => losses.some((step) => step.reason === kind));
  const onpointermove = ({ currentTarget: plot, clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    plot.title = describe(steps.findLast((step) => step.from <= (clientX - left) / width) ?? steps[0]);
  };
  const label = `${statement} from ${describe(steps[0])} to ${describe(steps.at(-1))}`;
  return html("figure", { class: "chart" },
    html("div", { class: "axis", "aria-hidden": "true" }, ["1", "0.5", "0"].map((tick) => html("span", {}, tick))),
    html("div", { class: "plot", role: "img", "aria-label": label, onpointermove },
      svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
        svg("path", { class: "grid", d: "M0 0H1M0 .5H1M0 1H1" }),
        stretches(steps).map(shapes)),
      losses.map((step) => html("i", { class: `loss ${step.reason}`, style: { left: percent(step.from) } }))),
    html("figcaption", {},
      html("span", {}, moment(start)),
      html("span", { class: "legend" },
        ["frequency", "interval", "confidence"].map((name) => html("span", { class: name }, name)),
        kinds.map((kind) => html("span", { class: kind }, LOSSES[kind]))),
      html("span", {}, moment(start + span))));
}

export function sparkline(values) {
  const top = Math.max(...values) || 1;
  const drawn = values.length > 1 ? values : [values[0] ?? 0, values[0] ?? 0];
  const points = drawn.map((value, place) => `${place / (drawn.length - 1)},${1 - Math.max(value / top, 0)}`).join(" ");
  return svg("svg", { class: "spark", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: `0,1 ${points} 1,1` }),
    svg("polyline", { points }));
}
