// How full memory is, how fast it changes, and what it attends to.

import { truth } from "./answers.js";
import { sparkline } from "./chart.js";
import { button, byId, code, hint, html, percent, show } from "./dom.js";
import { amount, count } from "./format.js";

const RATES = { inputs: "input", derivations: "derived", forgotten: "forgotten" };
const UNITS = [[1, "s"], [60, "min"], [3600, "h"], [86400, "day"]];

function budget({ concepts, told, capacity, events = 0, contexts = 0, links = 0, late = 0 }) {
  const part = (name, size) => size > 0 && html("i", { class: name, style: { width: percent(size / capacity) } });
  return [
    html("p", { class: "spread" },
      html("span", {}, html("b", {}, count(concepts)), ` of ${count(capacity)} concepts`),
      html("span", { class: "legend" },
        html("span", { class: "told" }, `${count(told)} told`),
        html("span", { class: "derived" }, `${count(concepts - told)} derived`))),
    html("div", { class: "meter", role: "meter", "aria-label": "Memory in use", "aria-valuenow": concepts, "aria-valuemax": capacity },
      part("told", told), part("derived", concepts - told)),
    events + links > 0 && hint(`Beside them: ${count(events)} events in ${count(contexts)} contexts, and ${count(links)} links.`),
    late > 0 && html("p", { class: "warning" }, `${count(late)} events came too late, and were left out.`),
  ];
}

export function rate(before, after, name) {
  const seconds = after.time - before.time;
  return seconds > 0 ? Math.max(after[name] - before[name], 0) / seconds : 0;
}

// A report gives the mean over its logs, and a live page the last few seconds.
function tile(samples, name, span) {
  const last = samples.at(-1);
  const rates = samples.slice(1).map((sample, place) => rate(samples[place], sample, name));
  const mean = (counter) => rate(samples.at(-span) ?? samples[0], last, counter);
  const [scale, unit] = UNITS.find(([seconds]) => seconds * mean("inputs") >= 0.1) ?? UNITS[0];
  return html("div", { class: "tile" },
    html("small", {}, RATES[name]),
    html("span", {}, html("b", {}, amount(mean(name) * scale)), html("small", {}, ` /${unit}`)),
    sparkline(rates),
    html("small", {}, `${amount(last[name])} in all`));
}

export function showCounters(samples, span) {
  show(byId("budget"), budget(samples.at(-1)));
  show(byId("rates"), Object.keys(RATES).map((name) => tile(samples, name, span)));
}

export function showActive(concepts, actions) {
  const row = ({ answer, priority, terms }) =>
    button({ class: "answer", title: `Priority ${amount(priority)}. Click for its neighbours.`, onclick: () => actions.visit(terms[0]) },
      html("span", { class: "what" },
        code(answer.statement),
        html("i", { class: "priority", style: { width: percent(priority / concepts[0].priority) } })),
      truth(answer));
  show(byId("active"), concepts.length ? html("div", { class: "rows" }, concepts.map(row)) : hint("No timeless fact is held."));
}
