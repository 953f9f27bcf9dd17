// The main view: search or browse on the left, one memory on the right.

import { actionButton } from "./acting.js";
import { choiceParameter, go, linkTo, place, textParameter } from "./address.js";
import { firstOf, orNull, post } from "./api.js";
import { detailParts, fetchDetail, summaryPart } from "./detail.js";
import { h, redraw } from "./dom.js";
import { create } from "./editor.js";
import { MemoryList } from "./list.js";
import { Loader } from "./loader.js";
import { FAMILIES, button, capitalised, counted, empty, icon, number, option, words } from "./parts.js";
import { browsingKeys, keyIn } from "./shortcuts.js";
import { viewTitle } from "./sidebar.js";

const MOST_HITS = 50;
export const SCOPES = {
  all: "Project and global",
  project: "Project only",
  global: "Global only",
  everywhere: "Every project",
};

export function memoriesView() {
  const list = new MemoryList(() => listing.extend(), aimKeys);
  // What was last read for the pane: `{ id, found }`, where `found` is null if there is no such memory.
  let opened = {};

  const query = textParameter("input", "q", {
    type: "search",
    placeholder: "Search in your own words",
    "aria-label": "Search",
    onkeydown: toFirstHit,
  });
  const kind = choiceParameter("kind", "Kind", [
    option("", "Every kind"),
    Object.entries(FAMILIES).map(([family, kinds]) =>
      h(
        "optgroup",
        { label: capitalised(family) },
        kinds.map((name) => option(name, capitalised(words(name)))),
      ),
    ),
  ]);
  const scope = choiceParameter(
    "scope",
    "Scope",
    Object.entries(SCOPES).map(([value, label]) => option(value, label)),
  );
  const state = choiceParameter("state", "State", [option("active", "Active"), option("archived", "Archived")]);
  const newButton = actionButton("New", add, { look: ".primary.push", symbol: "plus" });
  const pane = h("aside.detail.scrolls", { "aria-label": "Memory", tabindex: 0 });
  const answer = h("div.answer", {}, list.bar, list.node);
  const header = h(
    "header",
    {},
    h("div.line", {}, viewTitle("Memories"), newButton),
    h("search.search", {}, icon("search"), query, h("kbd", { "aria-hidden": "true" }, "/")),
    h("div.line", {}, kind, scope, state),
  );
  const root = h("div.browser", {}, h("section.listing", { "aria-label": "Search and browse" }, header, answer), pane);

  const listing = new Loader(answer, fetchList, (page, isNewQuestion) => {
    const count = page.items.length;
    const caption = page.isSearch
      ? `${counted(count, "match", "matches")}, best first`
      : `${number(count)}${page.hasMore ? "+" : ""}, newest first`;
    list.show(page.items, count ? caption : "Nothing to show", isNewQuestion);
    list.finish({ hasMore: page.hasMore, isNewQuestion, nothing: nothingFound(page.isSearch) });
    drawOpen();
  });
  // The pane never shows a memory other than the address's, so no part of the page has to wait.
  const reading = new Loader(
    h("div"),
    async ({ id }) => ({ id, found: id && (await fetchDetail(id).catch(orNull)) }),
    (result, isNewQuestion) => {
      opened = result;
      drawOpen();
      if (isNewQuestion) pane.scrollTop = 0;
    },
  );

  function show() {
    const { project, id, q = "" } = place();
    query.show();
    const listed = listing.show({ project, q: q.trim(), kind: kind.show(), scope: scope.show(), state: state.show() });
    drawOpen();
    return Promise.all([listed, reading.show({ id })]);
  }

  function drawOpen() {
    const { id } = place();
    root.toggleAttribute("data-open", Boolean(id));
    list.mark(id, (one) => linkTo("memories", { id: one }));
    redraw(pane, paneParts(id));
    aimKeys();
  }

  function paneParts(id) {
    if (!id)
      return [
        [
          "none",
          0,
          () =>
            empty(
              "eye",
              "Pick a memory",
              "See why it was found, where it came from and how it fades. Press ",
              h("kbd", {}, "?"),
              " for the keys.",
            ),
        ],
      ];
    const row = list.find(id);
    const hit = row?.reasons && row;
    if (opened.id !== id) return [row && summaryPart(row, hit, close)];
    if (!opened.found)
      return [
        [
          "gone",
          0,
          () => empty("bin", "No such memory", "It was forgotten, or the link is wrong. ", button("Close", close)),
        ],
      ];
    return [summaryPart(opened.found.memory, hit, close), ...detailParts(opened.found, hit)];
  }

  /** Keys go to the ticked rows, unless another memory is open. The buttons that they press show them. */
  function aimKeys() {
    const { id } = place();
    const toTicked =
      list.ticked.length > 0 && (!id || (list.ticked.some((memory) => memory.id === id) && list.bar.checkVisibility()));
    list.bar.toggleAttribute("data-keys", toTicked);
    pane.toggleAttribute("data-keys", !toTicked);
  }

  function nothingFound(isSearch) {
    if (isSearch) return empty("search", "No match", "Try other words, or other filters.");
    if (kind.value || state.value !== "active")
      return empty("layers", "Nothing here", "No memory passes these filters.");
    return empty(
      "layers",
      "Nothing remembered yet",
      "Add one here, or connect an agent with ",
      h("code", {}, "memstrata setup"),
      ".",
    );
  }

  async function toFirstHit(event) {
    if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
    event.preventDefault();
    query.commit();
    await show();
    if (list.items.length) go({ id: list.items[0].id });
    list.focus();
  }

  function close() {
    go({ id: null });
    list.focus();
  }

  async function add() {
    const made = await create();
    if (made && root.isConnected) go({ id: made.id, q: null, kind: null, scope: null, state: null });
    return made && {};
  }

  /** What a key does here, if anything. */
  function shortcut(key) {
    const { id } = place();
    aimKeys();
    const keys = {
      ...browsingKeys(list, pane),
      x: () => list.tick(id),
      X: () => list.tick(id, true),
      n: () => newButton.click(),
      Escape: () => (list.ticked.length ? list.tickAll(false) : close()),
    };
    return keys[key] ?? keyIn(root.querySelector("[data-keys]"), key);
  }

  function focusSearch() {
    if (!query.checkVisibility()) go({ id: null });
    query.focus();
    query.select();
  }

  return { root, show, shortcut, focusSearch };
}

async function fetchList({ project, q, kind, scope, state }, count) {
  if (!q) return firstOf("memories", { project, kind, scope, state }, count);
  // Looking is not use, so it strengthens nothing; and what has faded can still be found here.
  const asked = {
    query: q,
    kinds: kind ? [kind] : [],
    scope,
    state,
    limit: MOST_HITS,
    min_strength: 0,
    track_access: false,
  };
  return { items: await post("search", asked, { project }), isSearch: true };
}
