// An answer as one row: its statement, its interval on a scale from 0 to 1, and its numbers.

import { button, code, html, percent } from "./dom.js";
import { duration, roughly, share, tone, weight } from "./format.js";

export function truth({ frequency, confidence, base_rate }) {
  const lower = frequency * confidence;
  const title = `More evidence of weight k would leave the frequency between ${share(lower)} and ${share(lower + 1 - confidence)}`;
  return html("span", { class: `truth ${tone(frequency)}`, title },
    html("span", { class: "scale", "aria-hidden": "true" },
      html("i", { class: "band", style: { left: percent(lower), width: percent(1 - confidence) } }),
      base_rate != null && html("i", { class: "base", style: { left: percent(base_rate) } }),
      html("i", { class: "dot", style: { left: percent(frequency) } })),
    html("span", {}, "f ", html("b", { class: "f" }, share(frequency))),
    html("span", {}, "c ", html("b", { class: "c" }, share(confidence))));
}

function remark(answer) {
  const { delay, base_rate, frequency } = answer;
  const parts = [weight(answer)];
  if (delay != null) parts.push(`after about ${duration(delay)}`);
  if (base_rate > 0) parts.push(`${roughly(frequency / base_rate)}× its base rate`);
  return parts.join(" · ");
}

export function answerRow(answer, explain) {
  return button({ class: "answer", onclick: () => explain(answer) },
    html("span", { class: "what" }, code(answer.statement), html("small", {}, remark(answer))),
    truth(answer));
}

export function answerList({ answers, complete }, explain, empty) {
  return [
    answers.length ? html("div", { class: "rows" }, answers.map((each) => answerRow(each, explain))) : empty,
    !complete && html("p", { class: "warning" }, "The work budget ran out, so there may be more."),
  ];
}
