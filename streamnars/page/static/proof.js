// A proof as a tree, down to the evidence and who gave it.

import { truth } from "./answers.js";
import { button, byId, code, hint, html, show } from "./dom.js";
import { count, weight } from "./format.js";

// A pooled answer may rest on hundreds of premises.
const SHOWN = 8;
const OPEN_DEPTH = 4;

function names(step, retract) {
  const chip = (kind, name) => html("span", { class: "chip" },
    html("span", {}, html("small", {}, kind), " ", name),
    retract && button({ "aria-label": `Retract ${kind} ${name}`, onclick: () => retract(kind, name) }, "retract"));
  const chips = [
    ...(step.sources ?? []).map((name) => chip("source", name)),
    ...(step.evidence ?? []).map((name) => chip("evidence", name)),
  ];
  if (chips.length) return html("div", { class: "chips" }, chips);
  if (step.rule === "trials") return hint("Each time the condition occurred was one trial, for or against.");
  return retract && step.rule === "evidence" && hint("It has no source or id, so it cannot be retracted.");
}

function branch(step, path, view) {
  const premises = step.premises ?? [];
  const most = view.opened.has(path) ? Infinity : path.split("/").length > OPEN_DEPTH ? 0 : SHOWN;
  const hidden = premises.length - most;
  const open = () => {
    view.opened.add(path);
    showProof(view);
  };
  return html("li", {},
    html("div", { class: "step" },
      html("span", { class: "what" },
        code(step.statement),
        html("small", {},
          html("b", { class: "rule" }, step.rule === "evidence" ? "told" : step.rule), " ", weight(step),
          step.omitted > 0 && ` · ${count(step.omitted)} not listed`)),
      truth(step)),
    names(step, view.retract),
    premises.length > 0 && html("ul", {},
      premises.slice(0, most).map((premise, place) => branch(premise, `${path}/${place}`, view)),
      hidden > 0 && html("li", {}, button({ class: "more", onclick: open }, `Show ${count(hidden)} more`))));
}

// `view` is {statement, why, opened}, with `retract` where that is possible, and maybe a `note`.
export function showProof(view) {
  show(byId("proof"),
    html("p", { class: view.failed ? "error" : "note", role: "status" }, view.note),
    view.why
      ? html("ul", { class: "tree" }, branch(view.why, "", view))
      : hint("Nothing supports ", code(view.statement), " now."));
}

let opener = null;

function close() {
  byId("why").hidden = true;
  opener?.focus();
}

export const isProofOpen = () => !byId("why").hidden;

export function openProof(view) {
  if (!byId("why").contains(document.activeElement)) opener = document.activeElement;
  showProof(view);
  byId("close").onclick = close;
  byId("why").onkeydown = (event) => event.key === "Escape" && close();
  byId("why").hidden = false;
  byId("why").focus({ preventScroll: true });
  byId("why").scrollIntoView({ block: "nearest" });
}
