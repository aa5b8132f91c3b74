// What the reasoner has learned, what surprised it, and what it chose to do.

import { answerList, answerRow } from "./answers.js";
import { byId, code, hint, html, show } from "./dom.js";
import { moment, share } from "./format.js";

export const LINKS = { statement: "<?a =/> ?b>", limit: 5 };
export const RULES = { op: "rules", limit: 5 };

// A rare effect with one hit, or near its base rate, would only crowd the list.
const isTelling = ({ frequency, positive, base_rate = 0 }) => frequency >= 0.1 || (positive > 1 && frequency > 3 * base_rate);

export function showLinks(reply, actions) {
  const empty = hint("None yet. They come from events that recur in order, such as ", code("<h1 --> [full]>. :|:"), " and then ", code("<h1 --> [down]>. :|:"));
  const answers = reply.answers.filter(isTelling);
  show(byId("links"), answerList({ ...reply, answers }, actions.explain, empty));
}

export function showRules(reply, actions) {
  const empty = hint("None yet. They come from relations that go together, told as in ", code("<(*,ann,bob) --> parent>."));
  show(byId("rules"), answerList(reply, actions.explain, empty));
}

function notice({ time, context, link }, tag, words, actions) {
  return html("article", { class: "notice" },
    html("p", { class: "spread" },
      html("span", {}, html("span", { class: "tag" }, tag), context != null && html("small", {}, ` in ${context}`)),
      html("small", {}, moment(time))),
    html("p", {}, words),
    link && html("div", { class: "rows" }, answerRow(link, actions.explain)));
}

function surprise(each, actions) {
  const verb = each.kind === "missing" ? " did not follow " : " came after ";
  return notice(each, each.kind, [code(each.statement), verb, code(each.condition)], actions);
}

function decision(each, actions) {
  const words = [
    code(each.statement), " for ", code(each.goal),
    each.condition && [", given ", code(each.condition)],
    html("small", {}, ` expectation ${share(each.expectation)}`),
  ];
  return notice(each, each.reason, words, actions);
}

export function showNotices({ surprises, decisions }, actions) {
  const list = (notices, draw, empty) => (notices.length ? notices.map((each) => draw(each, actions)) : hint(empty));
  show(byId("surprises"), list(surprises, surprise, "None yet. A surprise is a confident expectation that fails, or a very unlikely event."));
  show(byId("decisions"), list(decisions, decision, "None yet. They need a goal, and a client that offers operations."));
}
