// The same views, on what a replay left in this file.

import { byId } from "./dom.js";
import { count, moment } from "./format.js";
import { showGraph } from "./graph.js";
import { showLinks, showNotices, showRules } from "./learned.js";
import { showActive, showCounters } from "./memory.js";
import { openProof } from "./proof.js";
import { showQuestions } from "./questions.js";

const report = JSON.parse(byId("report").textContent);
const { stats, active } = report;
const graphs = new Map(report.graphs.map((graph) => [graph.term, graph]));
const cited = new Map(report.cited.flatMap((reply) => reply.answers).map((answer) => [answer.statement, answer.why]));

const actions = {
  explain: ({ statement, why }) => openProof({ statement, why: why ?? cited.get(statement), opened: new Set() }),
  visit: (term) => showGraph(term && (graphs.get(term) ?? { term }), actions, "The report does not reach as far as this term."),
};

document.title = `${report.title} · streamnars`;
byId("status").textContent = [
  `Replay of ${report.title}, up to ${moment(stats.time)}`,
  report.refused && `${count(report.refused)} lines refused`,
  report.more_questions && "earlier questions are left out",
].filter(Boolean).join(" · ");
document.querySelector("main").hidden = false;
showQuestions(report.questions, stats.time, actions);
showLinks(report.links, actions);
showRules(report.rules, actions);
showCounters([...report.samples, stats], Infinity);
showActive(active, actions);
showNotices(report, actions);
actions.visit(active[0]?.terms[0]);
