// The questions, each with its answers now and the history of its best one.

import { answerList } from "./answers.js";
import { chart } from "./chart.js";
import { button, byId, code, hint, html, show } from "./dom.js";

function card(question, now, actions) {
  const { record, reply, points } = question;
  const best = points.findLast((point) => point.answers.length)?.answers[0].statement;
  const text = record.op === "predict" ? "What comes next?" : `${reply?.question ?? record.statement}?`;
  return html("article", { class: "question" },
    html("header", {},
      html("h3", {}, code(text)),
      (record.event || record.tense) && html("span", { class: "tag" }, record.tense ?? "now"),
      record.context && html("span", { class: "tag" }, `in ${record.context}`),
      actions.unwatch && button({ class: "quiet", "aria-label": `Stop watching ${text}`, onclick: () => actions.unwatch(question) }, "×")),
    question.error && html("p", { class: "error" }, question.error),
    reply && answerList(reply, (answer) => actions.explain(answer, record), hint("Nothing is known.")),
    best && (points.length > 1 || actions.unwatch) && [
      best !== reply.question && hint("Over time: ", code(best)),
      chart(points, best, now),
    ]);
}

export function showQuestions(questions, now, actions) {
  const empty = actions.unwatch
    ? hint("Send a question, such as ", code("<?x --> ?y>?"), " and it stays here, answered afresh as evidence comes and goes.")
    : hint("The logs asked nothing. Add a question with ", code("--ask"), ".");
  show(byId("questions"), questions.length ? questions.map((each) => card(each, now, actions)) : empty);
}
