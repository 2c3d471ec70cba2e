// A change that the user has asked for: one at a time, with its progress and its failure.
import { Problem } from "./api.js";
import { redraw } from "./frame.js";
import { refreshAll } from "./watch.js";

let running = 0;

export const isAnyTaskBusy = () => running > 0;

export class Task {
  isBusy = false;
  /** @type {Problem | undefined} */
  problem;

  /** Does nothing while busy, so a double click acts once. @param {() => Promise<unknown>} work */
  async run(work) {
    if (this.isBusy) return;
    [this.isBusy, this.problem] = [true, undefined];
    running++;
    redraw();
    try {
      await work();
      refreshAll();
    } catch (error) {
      this.problem = Problem.from(error);
    } finally {
      this.isBusy = false;
      running--;
      redraw();
    }
  }
}
