// A term between its neighbours. Arrows run from left to right.

import { button, byId, hint, html, show, svg } from "./dom.js";
import { count, share, tone } from "./format.js";

const ROW_PX = 34;

function side(neighbours, height, isAfter, actions) {
  const y = (place) => height / 2 + (place - (neighbours.length - 1) / 2) * ROW_PX;
  const edge = ({ answer }, place) => {
    const [from, to] = isAfter ? [height / 2, y(place)] : [y(place), height / 2];
    return svg("path", { class: tone(answer.frequency), d: `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}`, "stroke-width": 0.5 + 2 * answer.confidence });
  };
  const row = ({ term, relation, answer }) => {
    const about = `${answer.statement} f ${share(answer.frequency)}, c ${share(answer.confidence)}`;
    const parts = [
      button({ class: "node", title: term, onclick: () => actions.visit(term) }, term),
      button({ class: `edge ${tone(answer.frequency)}`, title: about, "aria-label": `Why ${about}`, onclick: () => actions.explain(answer) }, relation),
    ];
    return html("div", { style: { height: `${ROW_PX}px` } }, isAfter ? parts.reverse() : parts);
  };
  const parts = [
    html("div", { class: isAfter ? "after" : "before" }, neighbours.map(row)),
    svg("svg", { viewBox: `0 0 1 ${height}`, height, preserveAspectRatio: "none", "aria-hidden": "true" }, neighbours.map(edge)),
  ];
  return isAfter ? parts.reverse() : parts;
}

export function showGraph(graph, actions, absent = "No told statement has this term.") {
  if (!graph) return show(byId("graph"), hint("Terms appear here once facts join them."));
  const { term, before = [], after = [], omitted } = graph;
  const height = ROW_PX * Math.max(before.length, after.length, 1);
  const shape = !before.length === !after.length ? "" : before.length ? "only-before" : "only-after";
  show(byId("graph"),
    html("div", { class: `graph ${shape}` },
      side(before, height, false, actions),
      html("code", { class: "node centre", title: term }, term),
      side(after, height, true, actions)),
    before.length + after.length === 0 && hint(absent),
    omitted > 0 && hint(`and ${count(omitted)} more`));
}
