// Keeping a part of the page in step with the server.

const PAGE = 50;
let generation = 0;

/** From now on, all that was read counts as out of date. */
export const expireAll = () => generation++;

/**
 * Fetches what a view asks for, and draws the answer to the newest question only. One request runs
 * at a time, since the server cannot abandon a search. While `region` still shows the answer to
 * another question it is `aria-busy`, and nothing in it can be acted on.
 *
 * `fetchResult(question, extent)` is given how many items are wanted, and
 * `draw(result, isNewQuestion)` is told whether to start from the top.
 */
export class Loader {
  #wanted = null;
  #shown = null;
  #running = null;

  constructor(region, fetchResult, draw, firstExtent = PAGE) {
    Object.assign(this, { region, fetchResult, draw, firstExtent });
  }

  /** Resolves once the answer is on the page. It costs nothing if that is there already. */
  show(question) {
    const name = JSON.stringify(question);
    const extent = name === this.#wanted?.name ? this.#wanted.extent : this.firstExtent;
    return this.#want({ name, question, extent, generation });
  }

  /** Ask for more of the same. */
  extend(grown = (count) => count + Math.max(PAGE, count >> 1)) {
    if (this.region.ariaBusy) return this.#running;
    return this.#want({ ...this.#wanted, extent: grown(this.#shown.extent) });
  }

  #want(wanted) {
    if (JSON.stringify(wanted) !== JSON.stringify(this.#wanted)) this.#wanted = wanted;
    this.region.ariaBusy = wanted.name === this.#shown?.name ? null : "true";
    if (this.#shown !== this.#wanted) this.#running ??= this.#run().finally(() => (this.#running = null));
    return this.#running;
  }

  async #run() {
    while (this.#shown !== this.#wanted) {
      const wanted = this.#wanted;
      const result = await this.fetchResult(wanted.question, wanted.extent).catch((error) => {
        if (wanted === this.#wanted) throw error;
      });
      if (wanted !== this.#wanted) continue;
      const isNewQuestion = wanted.name !== this.#shown?.name;
      this.#shown = wanted;
      this.region.ariaBusy = null;
      this.draw(result, isNewQuestion);
    }
  }
}
