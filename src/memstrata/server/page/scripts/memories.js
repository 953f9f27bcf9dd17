// The main view: search or browse on the left, one memory on the right.

import { actionsFor, announce, perform } from "./actions.js";
import { get, post } from "./api.js";
import { detail, fetchDetail } from "./detail.js";
import { fill, h, newest } from "./dom.js";
import { create } from "./editor.js";
import { MemoryList } from "./list.js";
import { FAMILIES, button, capitalised, counted, empty, icon, linkTo, number, option, words } from "./parts.js";

const PAGE = 50;
const TYPING_PAUSE = 140;
const SCOPES = { all: "Project and global", project: "Project only", global: "Global only", everywhere: "Every project" };

export function memoriesView() {
  const list = new MemoryList();
  let nextOffset = null;
  let openId = null;
  let opened = null;
  let typing;

  const query = h("input", {
    type: "search",
    placeholder: "Search in your own words",
    "aria-label": "Search",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(reload, TYPING_PAUSE);
    },
    onkeydown(event) {
      if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
      event.preventDefault();
      step(0);
    },
  });
  const filter = (label, options) => h("select", { "aria-label": label, onchange: () => reload() }, options);
  const kind = filter("Kind", [
    option("", "Every kind"),
    Object.entries(FAMILIES).map(([family, kinds]) =>
      h("optgroup", { label: capitalised(family) }, kinds.map((name) => option(name, capitalised(words(name))))),
    ),
  ]);
  const scope = filter("Scope", Object.entries(SCOPES).map(([value, label]) => option(value, label)));
  const state = filter("State", [option("active", "Active"), option("archived", "Archived")]);
  const more = button("Show more", () => load(nextOffset), { look: ".more" });
  const nothing = h("div");
  const results = h("div.results", {}, list.rows, nothing, more);
  const pane = h("aside.detail", { "aria-label": "Memory", tabindex: -1 });
  const root = h(
    "div.browser",
    {},
    h(
      "section.listing",
      { "aria-label": "Search and browse" },
      h(
        "header",
        {},
        h("h1.unseen", {}, "Memories"),
        h("search.search", {}, icon("search"), query, h("kbd", { "aria-hidden": "true" }, "/")),
        h("div.line", {}, kind, scope, state, button("New", add, { look: ".primary.push", symbol: "plus" })),
      ),
      list.bar,
      results,
    ),
    pane,
  );
  more.hidden = true;
  new IntersectionObserver(([seen]) => seen.isIntersecting && !results.ariaBusy && more.click(), {
    root: results,
    rootMargin: "400px",
  }).observe(more);

  const searching = () => query.value.trim() !== "";
  const shownState = () => (searching() ? "active" : state.value);
  const reload = () => load(0);

  async function fetchPage(offset) {
    const kinds = kind.value ? [kind.value] : [];
    state.disabled = searching();
    results.ariaBusy = "true";
    try {
      if (!searching()) return await get("memories", { kind: kinds, scope: scope.value, state: state.value, limit: PAGE, offset });
      // Looking is not use, so it strengthens nothing; and what has faded can still be found here.
      const asked = { query: query.value, kinds, scope: scope.value, limit: PAGE, min_strength: 0, track_access: false };
      return { items: await post("search", asked), next_offset: null };
    } finally {
      results.ariaBusy = null;
    }
  }

  const load = newest(fetchPage, (page, offset) => {
    nextOffset = page.next_offset;
    draw(offset ? [...list.items, ...page.items.filter((memory) => !list.find(memory.id))] : page.items);
    if (offset) return;
    results.scrollTop = 0;
    drawPane();
  });

  function draw(items) {
    const found = searching() ? `${counted(items.length, "match", "matches")}, best first` : `${number(items.length)}${nextOffset === null ? "" : "+"}, newest first`;
    list.show(items, items.length ? found : "Nothing to show");
    more.hidden = nextOffset === null;
    fill(nothing, !items.length && more.hidden && nothingFound());
  }

  function nothingFound() {
    if (searching()) return empty("search", "No match", "Try other words, or a wider scope.");
    if (kind.value || state.value !== "active") return empty("layers", "Nothing here", "No memory passes these filters.");
    return empty("layers", "Nothing remembered yet", "Add one here, or connect an agent with ", h("code", {}, "memstrata setup"), ".");
  }

  const open = newest(
    async (id) => id && fetchDetail(id).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
    (found) => {
      const hadFocus = pane.contains(document.activeElement);
      if (found?.memory.id !== opened?.memory.id) pane.scrollTop = 0;
      opened = found || null;
      if (opened) list.mark(opened.memory.id);
      drawPane();
      if (hadFocus) pane.focus();
    },
  );

  function drawPane() {
    const hit = opened && list.find(opened.memory.id);
    if (opened) fill(pane, detail(opened, hit?.reasons && hit, close));
    else if (openId) fill(pane, empty("bin", "No such memory", "It was forgotten, or the link is wrong. ", button("Back", close)));
    else fill(pane, empty("eye", "Pick a memory", "See why it was found, where it came from and how it fades. Press ", h("kbd", {}, "?"), " for the keys."));
  }

  function show(id = null) {
    openId = id;
    root.toggleAttribute("data-open", id !== null);
    list.mark(id);
    return open(id);
  }

  /** Open a memory without a new entry in the browser's history. */
  function go(id) {
    history.replaceState(null, "", id ? linkTo(id) : "#/memories");
    show(id);
  }

  function step(by) {
    const id = list.neighbour(by);
    if (id) go(id);
    list.focus();
  }

  function close() {
    const id = openId;
    go(null);
    list.rows.querySelector(`[data-id="${CSS.escape(id)}"] a`)?.focus();
  }

  async function add() {
    const made = await create();
    if (!made) return;
    query.value = "";
    announce();
    go(made.id);
  }

  /** Changed rows are updated in place, so that the list keeps its order and its scroll position. */
  function changed(outcomes) {
    const fits = (memory) => memory?.state === shownState();
    if (!outcomes.size || [...outcomes].some(([id, memory]) => fits(memory) && !list.find(id))) {
      open(openId);
      return reload();
    }
    const at = list.items.findIndex((memory) => memory.id === openId);
    const items = list.items.flatMap((memory) => {
      if (!outcomes.has(memory.id)) return [memory];
      return fits(outcomes.get(memory.id)) ? [{ ...memory, ...outcomes.get(memory.id) }] : [];
    });
    if (nextOffset !== null) nextOffset -= list.items.length - items.length;
    list.tickAll(false);
    draw(items);
    const left = at >= 0 ? !list.find(openId) : outcomes.get(openId) === null;
    if (left) go(items[Math.min(at, items.length - 1)]?.id);
    else open(openId);
    if (left || document.activeElement === document.body) list.focus();
  }

  /** What a key does here, if anything. */
  function shortcut(key) {
    // The row and the pane are read at different times, so either may be the newer.
    const copies = [list.find(openId), opened?.memory].filter((memory) => memory && memory.id === openId);
    const [current] = copies.sort((a, b) => b.revision - a.revision);
    const targets = list.ticked.length ? list.ticked : [current].filter(Boolean);
    const action = actionsFor(targets).find((one) => one.key === key);
    if (action) return () => perform(action, targets);
    const arrows = !pane.contains(document.activeElement) && { ArrowDown: () => step(1), ArrowUp: () => step(-1) };
    return {
      ...arrows,
      j: () => step(1),
      k: () => step(-1),
      x: () => list.tick(openId),
      X: () => list.tick(openId, true),
      n: add,
      Escape: () => (list.ticked.length ? list.tickAll(false) : close()),
    }[key];
  }

  function focusSearch() {
    if (!query.checkVisibility()) go(null);
    query.focus();
    query.select();
  }

  return { root, show, reload, changed, shortcut, focusSearch };
}
