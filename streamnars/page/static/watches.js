// The page's watches and their bounded history.
//
// A standing watch is answered again after each input that bears on it, which a busy daemon
// cannot afford. So under load the watches are taken down, and sampled.

import { Refusal, stream } from "./api.js";
import { Pace } from "./pace.js";

const MOST = 12;
const POINTS = 600;
const ANSWERS_KEPT = 5;
const MERGED_S = 0.2;

const total = (answer) => (answer ? (answer.positive ?? Infinity) + answer.negative : 0);
const isLoss = (reason) => reason !== "asked" && reason !== "evidence";

function note(question, reply, sampled) {
  const { points } = question;
  const last = points.at(-1);
  const answers = reply.answers.slice(0, ANSWERS_KEPT);
  question.reply = reply;
  question.error = null;
  let { reason } = reply;
  if (reason === "asked" && last) {
    if (JSON.stringify(last.answers) === JSON.stringify(answers)) return;
    // A sample does not say why it differs from the one before. An answer about now always fades.
    const [best] = last.answers;
    const same = reply.answers.find((answer) => answer.statement === best?.statement);
    const isTimeless = !question.record.event && !question.record.tense;
    if (isTimeless && (same || !answers.length) && total(same) < 0.999 * total(best)) reason = "fell";
  }
  const isBurst = !sampled && points.length > 1 && reply.time - points.at(-2).time < MERGED_S;
  if (isBurst && !isLoss(last.reason)) points.pop();
  points.push({ time: reply.time, reason, answers });
  if (points.length > POINTS) points.shift();
}

export class Watches {
  questions = JSON.parse(localStorage.getItem("watches") ?? "[]").map((record) => ({ record, points: [] }));
  pace = new Pace();
  #standing = null;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  add(record, reply) {
    const key = ({ statement, context, event, tense }) => JSON.stringify([statement, context, event, tense]);
    record = { ...record, statement: reply.question };
    const question = this.questions.find((each) => key(each.record) === key(record)) ?? { record, points: [] };
    const others = this.questions.filter((each) => each !== question);
    if (others.length >= MOST) throw new Refusal(400, { message: `the page watches at most ${MOST} questions; close one first` });
    question.record = record;
    note(question, reply, true);
    this.#keep([question, ...others]);
  }

  remove(question) {
    this.#keep(this.questions.filter((each) => each !== question));
  }

  #keep(questions) {
    const stood = this.#standing;
    this.questions = questions;
    localStorage.setItem("watches", JSON.stringify(questions.map((each) => each.record)));
    this.rest();
    if (stood) this.stand();
    this.#changed();
  }

  rest() {
    this.#standing?.abort();
    this.#standing = null;
  }

  // If the stream ends, the next call opens it again.
  async stand() {
    if (this.#standing) return;
    const standing = (this.#standing = new AbortController());
    const questions = this.questions.filter((question) => !question.error);
    if (!questions.length) return;
    const watches = questions.map(({ record }, id) => ({ ...record, op: "watch", id }));
    try {
      await stream(watches, standing.signal, (reply) => {
        if (reply.type === "answer") note(questions[reply.id], reply, false);
        this.#changed();
      });
    } catch (error) {
      if (error.id in questions) questions[error.id].error = error.message;
    }
    if (this.#standing === standing) this.#standing = null;
  }

  async sample() {
    this.rest();
    if (!this.pace.due) return;
    for (const question of this.questions) {
      try {
        note(question, await this.pace.look(question.record), true);
      } catch (error) {
        if (error.status !== 400) throw error;
        question.error = error.message;
      }
    }
  }
}
