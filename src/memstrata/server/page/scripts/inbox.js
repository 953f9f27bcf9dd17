// Suggestions that wait for the user's word.

import { announce } from "./actions.js";
import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { acceptReworded } from "./editor.js";
import { toast } from "./overlays.js";
import { badge, button, clip, day, difference, empty, heading, kindBadge, linkTo, number } from "./parts.js";

const PAGE = 50;
const ACTIONS = { create: "New memory", edit: "Change", archive: "Archive" };

export function inboxView() {
  const cards = h("div.cards");
  const root = h("div.view", {}, heading("Inbox", "What a model proposes. Nothing here is loaded or searched until you accept it."), cards);

  async function reload() {
    const page = await get("suggestions", { limit: PAGE });
    const targets = await Promise.all(page.items.map(targetOf));
    const focused = [...cards.children].findIndex((one) => one.contains(document.activeElement));
    fill(
      cards,
      page.items.map((suggestion, at) => card(suggestion, targets[at])),
      !page.items.length && empty("inbox", "Nothing is waiting", "When a model wants to change something that you wrote, it asks here first."),
      page.next_offset !== null && h("p.muted", {}, `More follow once these ${number(PAGE)} are settled.`),
    );
    if (focused >= 0) cards.children[Math.min(focused, page.items.length - 1)]?.focus();
  }

  function step(by) {
    const all = [...cards.querySelectorAll("article")];
    const at = all.findIndex((one) => one.contains(document.activeElement));
    all[at < 0 ? 0 : at + by]?.focus();
  }

  const press = (selector) => () => document.activeElement.closest("article")?.querySelector(selector)?.click();
  const keys = { j: () => step(1), k: () => step(-1), a: press(".primary"), e: press(".reword"), d: press(".dismiss") };
  return { root, reload, changed: reload, shortcut: (key) => keys[key] };
}

function targetOf({ target_id: id }) {
  return id && get(`memories/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
}

function card(suggestion, target) {
  const settle = (verb, done) => async () => {
    await post(`suggestions/${suggestion.id}/${verb}`);
    toast(done);
    announce();
  };
  const reword = async () => (await acceptReworded(suggestion)) && announce();
  const stale = target && target.revision !== suggestion.target_revision;
  return h(
    "article.card",
    { tabindex: -1, "aria-label": `${ACTIONS[suggestion.action]}: ${clip(suggestion.content, 60)}` },
    h(
      "p.line",
      {},
      h("strong", {}, ACTIONS[suggestion.action]),
      kindBadge(suggestion.kind),
      stale && badge("warn", "the memory has changed since"),
      h("span.muted.small.push", {}, `from ${suggestion.proposer} · ${day(suggestion.created_at)}`),
    ),
    difference(target?.content ?? suggestion.content, suggestion.content),
    suggestion.reason && h("p.muted", {}, suggestion.reason),
    h(
      "div.line",
      {},
      button("Accept", settle("accept", "Accepted."), { look: ".primary", symbol: "check" }),
      suggestion.action !== "archive" && button("Reword", reword, { look: ".reword" }),
      button("Dismiss", settle("dismiss", "Dismissed."), { look: ".dismiss" }),
      h("span.push"),
      target && h("a.small", { href: linkTo(target.id) }, "The memory"),
      suggestion.derived_from.slice(0, 5).map((id, at) => h("a.small", { href: linkTo(id) }, `Source ${at + 1}`)),
    ),
  );
}
