// What the page may cost the daemon.

import { look } from "./api.js";

// Each of the page's four kinds of look takes at most this share of the reasoner's time.
const SHARE = 1 / 200;
const IDLE_SHARE = 1 / 10;

// Looks, after each of which it is not `due` for two hundred times as long as that one took.
export class Pace {
  #restsUntil = 0;
  #idleRestsUntil = 0;

  get due() {
    return performance.now() >= this.#restsUntil;
  }

  async look(question) {
    const start = Math.max(performance.now(), this.#restsUntil);
    const { reply, workMs } = await look(question);
    this.#restsUntil = start + workMs / SHARE;
    this.#idleRestsUntil = performance.now() + workMs / IDLE_SHARE;
    return reply;
  }

  // With nothing coming in there is no input to slow down, but other clients still wait.
  relax() {
    this.#restsUntil = Math.min(this.#restsUntil, this.#idleRestsUntil);
  }
}
