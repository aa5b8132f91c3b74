// The page of a running daemon.

import { get, hasToken, keepToken, Refusal, send } from "./api.js";
import { openBox } from "./box.js";
import { byId } from "./dom.js";
import { showGraph } from "./graph.js";
import { LINKS, RULES, showLinks, showNotices, showRules } from "./learned.js";
import { rate, showActive, showCounters } from "./memory.js";
import { Pace } from "./pace.js";
import { isProofOpen, openProof, showProof } from "./proof.js";
import { showQuestions } from "./questions.js";
import { Watches } from "./watches.js";

const PERIOD_MS = 1000;
const BUSY_PERIOD_MS = 2000;
const SAMPLES = 120;
const BUSY_INPUTS_PER_S = 100;

const samples = [];
const watches = new Watches(drawSoon);
let term = null;
let proof = null;
let drawing = false;
let wake = () => {};
let hurried = false;
let busy = false;

const actions = {
  explain,
  visit,
  refresh: hurry,
  watch: (record, reply) => watches.add(record, reply),
  unwatch: (question) => watches.remove(question),
};

// These are looked at again when their pace allows, if anything has changed.
const views = [
  { pace: new Pace(), async draw(pace) { showLinks(await pace.look(LINKS), actions); } },
  { pace: new Pace(), async draw(pace) { showRules(await pace.look(RULES), actions); } },
  { pace: new Pace(), async draw(pace) { if (isProofOpen() && proof.question) await prove(proof, pace, showProof); } },
];

function drawSoon() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    showQuestions(watches.questions, samples.at(-1)?.time ?? 0, actions);
  });
}

function hurry() {
  hurried = true;
  wake();
}

function setStatus(kind, text) {
  byId("status").className = kind;
  if (byId("status").textContent !== text) byId("status").textContent = text;
}

async function prove(view, pace, draw) {
  try {
    view.why = (await pace.look(view.question)).answers[0]?.why;
  } catch (error) {
    Object.assign(view, { failed: true, note: error.message });
  }
  if (view === proof) draw(view);
}

// An answer that comes with its proof, as a prediction does, is not asked for again.
function explain({ statement, why }, { event, tense, context } = {}) {
  proof = { statement, why, opened: new Set(), retract };
  if (why) return openProof(proof);
  proof.question = { statement, event, tense, context, explain: true, limit: 1 };
  return prove(proof, new Pace(), openProof);
}

async function retract(kind, name) {
  const what = kind === "source" ? `everything that the source “${name}” has told` : `the evidence “${name}”`;
  if (!confirm(`Retract ${what}? This cannot be undone.`)) return;
  const view = proof;
  try {
    await send([{ op: "retract", [kind]: name }]);
    Object.assign(view, { failed: false, note: `Retracted ${what}.` });
  } catch (error) {
    Object.assign(view, { failed: true, note: error.message });
  }
  await (view.question ? prove(view, new Pace(), openProof) : openProof(view));
  hurry();
}

function visit(chosen) {
  term = chosen;
  hurry();
}

async function refresh() {
  const survey = await get("survey");
  const { stats, active } = survey;
  const before = samples.at(-1) ?? stats;
  if (stats.inputs < before.inputs) samples.length = 0;
  if (!samples.length || stats.time - before.time > PERIOD_MS / 2000) samples.push(stats);
  if (samples.length > SAMPLES) samples.shift();
  busy = rate(before, stats, "inputs") > BUSY_INPUTS_PER_S;
  byId("login").hidden = true;
  document.querySelector("main").hidden = false;
  setStatus("live", busy ? "Live, sampling under load" : "Live");
  if (stats.inputs === 0) byId("starter").hidden = false;
  else if (stats.inputs > 1) byId("starter").hidden = true;
  showCounters([...samples.slice(0, -1), stats], 4);
  showActive(active, actions);
  showNotices(survey, actions);
  // One sample does not show whether the daemon is busy.
  if (busy || before === stats) await watches.sample();
  else watches.stand();
  drawSoon();

  // Until the user chooses, the graph stays on the first term that there was to show.
  term ??= active[0]?.terms[0];
  showGraph(term && (await get("neighbours", { term })), actions);
  // Ageing and deadlines change answers with no input, and more slowly.
  const state = `${stats.inputs} ${stats.forgotten} ${Math.floor(stats.time / 10)}`;
  for (const view of views) {
    if (stats.inputs === before.inputs && view.inputs !== stats.inputs) view.pace.relax();
    if (view.state !== state && view.pace.due) {
      await view.draw(view.pace);
      Object.assign(view, { state, inputs: stats.inputs });
    }
  }
}

function askForToken() {
  document.querySelector("main").hidden = true;
  byId("login").hidden = false;
  byId("login-error").textContent = hasToken() ? "That token was refused." : "";
  byId("token").focus();
  setStatus("down", "Needs a token");
}

async function follow() {
  for (;;) {
    let waits = document.hidden;
    hurried = false;
    try {
      if (waits) watches.rest();
      else await refresh();
    } catch (error) {
      watches.rest();
      for (const view of views) view.state = null;
      waits = error.status === 401;
      if (waits) askForToken();
      else setStatus("down", error instanceof Refusal ? error.message : "Reconnecting…");
    }
    if (hurried) continue;
    await new Promise((resolve) => {
      wake = resolve;
      if (!waits) setTimeout(resolve, busy ? BUSY_PERIOD_MS : PERIOD_MS);
    });
  }
}

byId("login").onsubmit = (event) => {
  event.preventDefault();
  // A header holds bytes, and fetch would throw on other characters at every request.
  keepToken(String.fromCharCode(...new TextEncoder().encode(byId("token").value.trim())));
  byId("token").value = "";
  hurry();
};
byId("find").hidden = false;
byId("find").onsubmit = (event) => {
  event.preventDefault();
  visit(byId("term").value.trim() || null);
};
document.onvisibilitychange = hurry;
openBox(actions);
follow();
