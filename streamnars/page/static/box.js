// The box in which to tell and ask.

import { answerList } from "./answers.js";
import { parse, Refusal, send } from "./api.js";
import { button, byId, code, hint, html, show } from "./dom.js";

const STARTERS = ["<robin --> animal>?", "<robin --> bird>.", "<bird --> animal>."];
const REMEMBERED = 100;

// Not crypto.randomUUID, which a page served without TLS lacks.
const newId = () => `page-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36).slice(-9)}`;

async function submit(line, actions) {
  const record = await parse(line);
  const [source, context] = ["source", "context"].map((id) => byId(id).value.trim());
  if (context && (record.event || record.tense)) record.context ??= context;
  if (record.op === "tell") {
    if (source) record.source ??= source;
    // With an id of its own, each report can be retracted alone.
    record.evidence ??= newId();
  }
  if (record.op === "predict" && context) record.context ??= context;
  if (record.op === "predict" || record.op === "rules") record.explain = true;
  const isQuestion = (record.op === "watch" || record.op === "ask") && !record.desire;
  const { outputs } = await send([isQuestion ? { ...record, op: "ask" } : record]);
  const reply = outputs.find((output) => output.type === "answer");
  if (isQuestion) {
    actions.watch(record, reply);
    return ["Watching ", code(line)];
  }
  const said = outputs.filter((output) => output.type !== "ack" && output !== reply);
  return [
    record.op === "tell" ? "Told " : "Sent ", code(line),
    reply && answerList(reply, actions.explain, hint("Nothing is known.")),
    said.length > 0 && html("pre", {}, said.map((output) => JSON.stringify(output)).join("\n")),
  ];
}

function complain(input, line, error) {
  const message = error instanceof Refusal ? error.message : "no reply from the daemon, so this may not have been taken";
  // The daemon counts code points, and in a JSON line a column may be that of the statement.
  const column = line.trimStart().startsWith("{") ? undefined : error.column;
  const letters = [...line];
  const before = letters.slice(0, column - 1).join("");
  show(byId("reply"), html("div", { class: "error" },
    column && html("pre", {}, before, html("mark", {}, letters[column - 1] ?? " "), letters.slice(column).join("")),
    column ? `Column ${column}: ${message}` : message));
  input.setAttribute("aria-invalid", "true");
  input.focus();
  if (column) input.setSelectionRange(before.length, before.length);
}

export function openBox(actions) {
  const input = byId("sentence");
  const history = [];
  let back = 0;
  let queue = Promise.resolve();
  const run = async (line) => {
    try {
      show(byId("reply"), html("div", { class: "note" }, await submit(line, actions)));
      input.removeAttribute("aria-invalid");
      actions.refresh();
    } catch (error) {
      input.value ||= line;
      complain(input, line, error);
    }
  };
  // Lines are sent in the order typed, however fast.
  const enter = (line) => {
    history.unshift(line);
    history.splice(REMEMBERED);
    back = 0;
    queue = queue.then(() => run(line));
  };
  byId("box").hidden = false;
  byId("box").onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) enter(input.value);
    input.value = "";
  };
  input.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step || !history.length) return;
    event.preventDefault();
    back = Math.min(Math.max(back + step, 0), history.length);
    input.value = history[back - 1] ?? "";
  };
  byId("starter").append(...STARTERS.map((line) => button({ onclick: () => enter(line) }, code(line))));
}
