// Cards that each wait for a decision. One that is settled stays where it is, with its Undo, so
// that the next never slides under the pointer or takes the keys.

import { actionButton } from "./acting.js";
import { firstOf } from "./api.js";
import { h, redraw } from "./dom.js";
import { Loader } from "./loader.js";
import { badge, button, icon } from "./parts.js";
import { keyIn } from "./shortcuts.js";

/**
 * `path` lists the items. `card(item)` gives `{ label, body, decisions }`. A decision is
 * `{ label, key, look, done, work }`, and its work resolves with nothing if the user cancelled,
 * and else with `{ undo, became }`: any work that takes it back, and any new form of the item.
 */
export function cardList({ path, card, nothing, newestFirst = false }) {
  const node = h("div.cards");
  const settled = new Map();
  let items = [];
  let hasMore = false;
  const loader = new Loader(node, (query, count) => firstOf(path, query, count), merge);

  function merge(page, isNewQuestion) {
    if (isNewQuestion) {
      settled.clear();
      items = [];
    }
    const fresh = new Map(page.items.map((item) => [item.id, item]));
    const known = new Set(items.flatMap((item) => [item.id, settled.get(item.id)?.became?.id]));
    const added = page.items.filter((item) => !known.has(item.id));
    const isPointedAt = node.matches(":hover");
    const kept = items.flatMap((item) => {
      if (settled.has(item.id)) return [item];
      return fresh.get(item.id) ?? (isPointedAt ? [{ ...item, isGone: true }] : []);
    });
    const newer =
      newestFirst && !isPointedAt
        ? page.items.slice(
            0,
            Math.max(
              0,
              page.items.findIndex((item) => known.has(item.id)),
            ),
          )
        : [];
    items = [...newer, ...kept, ...added.slice(newer.length)];
    hasMore = page.hasMore;
    draw();
  }

  function draw() {
    redraw(node, [
      ...items.map((item) => [item.id, [item, settled.get(item.id)?.done], () => build(item)]),
      !items.length && ["nothing", 0, nothing],
      hasMore && ["more", 0, () => button("Show more", () => loader.extend(), { look: ".more" })],
    ]);
  }

  function build(item) {
    const outcome = settled.get(item.id) ?? (item.isGone && { done: "Settled elsewhere" });
    const { label, body, decisions } = card(outcome?.became ?? item);
    const decide =
      ({ done, work }) =>
      async () => {
        const result = await work();
        if (result) settled.set(item.id, { done, ...result });
        return result && {};
      };
    const takeBack = async () => {
      await outcome.undo();
      settled.delete(item.id);
      return {};
    };
    const footer = outcome
      ? [
          badge("good", icon("check"), outcome.done),
          outcome.undo && actionButton("Undo", takeBack, { look: ".push", key: "u" }),
        ]
      : decisions.filter(Boolean).map((one) => actionButton(one.label, decide(one), one));
    return h(
      "article.card",
      { tabindex: -1, "aria-label": label, "data-settled": Boolean(outcome) },
      body,
      h("footer.line", { role: outcome && "status" }, footer),
    );
  }

  function step(by) {
    const all = [...node.querySelectorAll("article")];
    const at = all.findIndex((one) => one.contains(document.activeElement));
    all[at < 0 ? 0 : at + by]?.focus();
  }

  const keys = { j: () => step(1), k: () => step(-1) };
  return {
    node,
    show: (query) => loader.show(query),
    shortcut: (key) => keys[key] ?? keyIn(document.activeElement.closest("article"), key),
    /** Let the settled cards go. */
    leave() {
      items = items.filter((item) => !settled.has(item.id) && !item.isGone);
      settled.clear();
      draw();
    },
  };
}
