// The rows, which of them are ticked, and the bar that acts on those.

import { actionButtons } from "./actions.js";
import { fill, h } from "./dom.js";
import { number } from "./parts.js";
import { row } from "./row.js";

export class MemoryList {
  items = [];
  #ticked = new Set();
  #lastTicked = null;
  #current = null;
  #caption = "";
  #all = h("input", { type: "checkbox", "aria-label": "Select all shown", onclick: () => this.tickAll(this.#all.checked) });
  #status = h("span", { role: "status" });
  #actions = h("span.line.push", { role: "group", "aria-label": "For the selected" });
  bar = h("div.bulk.line", {}, this.#all, this.#status, this.#actions);
  rows = h("ul", { "aria-label": "Memories" });

  get ticked() {
    return this.items.filter((memory) => this.#ticked.has(memory.id));
  }

  find(id) {
    return this.items.find((memory) => memory.id === id);
  }

  /** Show these memories. The row of one that is already shown, unchanged, stays as it is. */
  show(items, caption) {
    const hadFocus = this.rows.contains(document.activeElement);
    const kept = new Map(this.items.map((memory, at) => [memory, this.rows.children[at]]));
    const newRow = (memory) =>
      row(memory, { checked: this.#ticked.has(memory.id), oncheck: (event) => this.tick(memory.id, event.shiftKey) });
    const extended = this.items.length > 0 && this.items.every((memory, at) => memory === items[at]);
    if (extended) this.rows.append(...items.slice(this.items.length).map(newRow));
    else fill(this.rows, items.map((memory) => kept.get(memory) ?? newRow(memory)));
    this.items = items;
    this.#ticked = new Set(this.ticked.map((memory) => memory.id));
    this.#caption = caption;
    this.#drawBar();
    this.mark(this.#current);
    if (hadFocus && !extended) this.focus();
  }

  /** Mark the open memory. Its row is the list's one stop for the Tab key. */
  mark(id) {
    this.#current = id;
    for (const link of this.rows.querySelectorAll("a[tabindex='0']")) {
      link.tabIndex = -1;
      link.ariaCurrent = null;
    }
    const open = this.#link(id);
    if (open) open.ariaCurrent = "true";
    (open ?? this.rows.querySelector("a"))?.setAttribute("tabindex", 0);
  }

  focus() {
    this.rows.querySelector("a[tabindex='0']")?.focus();
  }

  /** The id `step` rows from the open one, or the first if none is open. */
  neighbour(step) {
    const at = this.#indexOf(this.#current);
    return this.items[at < 0 ? 0 : at + step]?.id;
  }

  /** Toggle one row or, with `range`, all from the last that was toggled. */
  tick(id, range = false) {
    const [at, last] = [this.#indexOf(id), this.#indexOf(this.#lastTicked)];
    if (at < 0) return;
    const from = range && last >= 0 ? last : at;
    this.#set(this.items.slice(Math.min(from, at), Math.max(from, at) + 1), !this.#ticked.has(id));
    this.#lastTicked = id;
  }

  tickAll(on) {
    this.#set(this.items, on);
  }

  #set(memories, on) {
    for (const { id } of memories) this.#ticked[on ? "add" : "delete"](id);
    for (const line of this.rows.children) line.firstChild.checked = this.#ticked.has(line.dataset.id);
    this.#drawBar();
  }

  #drawBar() {
    const { ticked } = this;
    this.#all.checked = ticked.length > 0 && ticked.length === this.items.length;
    this.#all.indeterminate = ticked.length > 0 && !this.#all.checked;
    this.#status.textContent = ticked.length ? `${number(ticked.length)} selected` : this.#caption;
    fill(this.#actions, actionButtons(ticked));
  }

  #indexOf(id) {
    return this.items.findIndex((memory) => memory.id === id);
  }

  #link(id) {
    return this.rows.children[this.#indexOf(id)]?.lastChild;
  }
}
