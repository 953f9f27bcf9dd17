// A scrolling list of links, of which one is open. It asks for more as its end comes into sight.

import { fill, h } from "./dom.js";
import { button } from "./parts.js";

export class Rows {
  #more;
  #nothing = h("div");
  #watcher;
  /** Where the open row is or, if it has left the list, just before the row that took its place. */
  #at = -0.5;

  constructor(label, onMore) {
    this.list = h("ul", { "aria-label": label });
    this.#more = button("Show more", onMore, { look: ".more" });
    this.#more.hidden = true;
    this.node = h("div.results.scrolls", { tabindex: -1 }, this.list, this.#nothing, this.#more);
    this.#watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && onMore(), {
      root: this.node,
      rootMargin: "400px",
    });
  }

  /** Call it once the rows are drawn. `nothing` is shown if there are none. */
  finish({ hasMore, isNewQuestion, nothing }) {
    if (isNewQuestion) {
      this.node.scrollTop = 0;
      this.#at = -0.5;
    }
    this.#more.hidden = !hasMore;
    fill(this.#nothing, !this.list.firstChild && nothing);
    this.#watcher.disconnect();
    this.#watcher.observe(this.#more);
  }

  /** Mark the open row, which is the list's one stop for the Tab key, and aim each link at `linkFor(id)`. */
  mark(id, linkFor) {
    const rows = this.#rows();
    const at = rows.findIndex((row) => row.dataset.id === id);
    this.#at = at >= 0 ? at : Math.ceil(this.#at) - 0.5;
    const stop = Math.min(Math.ceil(this.#at), rows.length - 1);
    rows.forEach(({ dataset, lastChild: link }, index) => {
      link.href = linkFor(dataset.id);
      link.tabIndex = index === stop ? 0 : -1;
      link.ariaCurrent = index === at ? "true" : null;
    });
  }

  /** The id of the row that is `step` from the open one. */
  neighbour(step) {
    return this.#rows()[Math.max(0, (step < 0 ? Math.ceil : Math.floor)(this.#at + step))]?.dataset.id;
  }

  focus() {
    this.list.querySelector("a[tabindex='0']")?.focus();
  }

  #rows() {
    return [...this.list.querySelectorAll(".row")];
  }
}
