// The rows, which of them are ticked, and the bar that acts on those.

import { actionButtons } from "./actions.js";
import { fill, h, redraw } from "./dom.js";
import { here } from "./here.js";
import { number } from "./parts.js";
import { row } from "./row.js";
import { Rows } from "./rows.js";

export class MemoryList extends Rows {
  items = [];
  #ticked = new Set();
  #lastTicked = null;
  #caption = "";
  #all = h("input", {
    type: "checkbox",
    "aria-label": "Select all shown",
    onclick: () => this.tickAll(this.#all.checked),
  });
  #status = h("span", { role: "status" });
  #actions = h("span.line.push", { role: "group", "aria-label": "For the selected" });
  bar = h("div.bulk.line", {}, this.#all, this.#status, this.#actions);

  /** `onTick` hears of every change to which rows are ticked. */
  constructor(onMore, onTick) {
    super("Memories", onMore);
    this.onTick = onTick;
  }

  get ticked() {
    return this.items.filter((memory) => this.#ticked.has(memory.id));
  }

  find(id) {
    return this.items.find((memory) => memory.id === id);
  }

  show(items, caption, isNewQuestion) {
    const oncheck = (memory) => (event) => this.tick(memory.id, event.shiftKey);
    const { project, projects } = here;
    this.items = items;
    this.#caption = caption;
    this.#ticked = new Set(isNewQuestion ? [] : this.ticked.map((memory) => memory.id));
    redraw(
      this.list,
      items.map((memory) => [memory.id, [memory, project, projects.length], () => row(memory, oncheck(memory))]),
    );
    this.#drawTicks();
  }

  /** Toggle one row or, with `range`, all from the last that was toggled. */
  tick(id, range = false) {
    const [at, last] = [id, this.#lastTicked].map((one) => this.items.findIndex((memory) => memory.id === one));
    if (at < 0) return;
    const from = range && last >= 0 ? last : at;
    this.#set(
      this.items.slice(Math.min(from, at), Math.max(from, at) + 1).map((memory) => memory.id),
      !this.#ticked.has(id),
    );
    this.#lastTicked = id;
  }

  tickAll(on) {
    this.#set(
      this.items.map((memory) => memory.id),
      on,
    );
  }

  #set(ids, on) {
    for (const id of ids) this.#ticked[on ? "add" : "delete"](id);
    this.#drawTicks();
  }

  #drawTicks() {
    const { ticked } = this;
    for (const line of this.list.children) line.firstChild.checked = this.#ticked.has(line.dataset.id);
    this.#all.checked = ticked.length > 0 && ticked.length === this.items.length;
    this.#all.indeterminate = ticked.length > 0 && !this.#all.checked;
    fill(this.#status, ticked.length ? `${number(ticked.length)} selected` : this.#caption);
    const buttons = () =>
      h(
        "span.line",
        {},
        actionButtons(ticked, (ids) => this.#set(ids, false)),
      );
    redraw(this.#actions, [["buttons", ticked.map(({ id, revision }) => [id, revision]), buttons]]);
    this.onTick();
  }
}
