// Suggestions that wait for the user's word.

import { linkTo, place } from "./address.js";
import { post } from "./api.js";
import { cardList } from "./cards.js";
import { h } from "./dom.js";
import { reword } from "./editor.js";
import { projectName } from "./here.js";
import { badge, capitalised, clip, day, difference, empty, kindBadge, moment, percent, words } from "./parts.js";
import { heading } from "./sidebar.js";

const MOST_SOURCES = 5;

export function inboxView() {
  const nothing = () =>
    empty("inbox", "Nothing is waiting", "When a model wants to change something that you wrote, it asks here first.");
  const cards = cardList({ path: "suggestions", card, nothing });
  const lead = "What a model proposes. Nothing here is loaded or searched until you accept it.";
  const root = h("div.view.scrolls", { tabindex: 0 }, heading("Inbox", lead), cards.node);
  return { ...cards, root, show: () => cards.show({ project: place().project }) };
}

function card(suggestion) {
  const { target, changes, is_stale: isStale } = suggestion.effect;
  const title = suggestion.action === "archive" ? "Archive" : target || isStale ? "Change" : "New memory";
  const settle = async (verb, body) => {
    await post(`suggestions/${suggestion.id}/${verb}`, body);
    return {
      undo: () => post(`suggestions/${suggestion.id}/reopen`),
      became: { ...suggestion, content: body?.content ?? suggestion.content },
    };
  };
  const accept = (content) => settle("accept", { content, revision: target?.revision ?? 0 });
  const link = (id, label) => h("a.link", { href: linkTo("memories", { id }) }, label);
  const body = [
    h(
      "p.line",
      {},
      h("strong", {}, title),
      kindBadge(suggestion.kind),
      isStale && badge("warn", "out of date"),
      h(
        "span.muted.small.push",
        {},
        `${projectName(suggestion.project)} · from ${words(suggestion.proposer)} · ${day(suggestion.created_at)}`,
      ),
    ),
    difference((!isStale && target?.content) || suggestion.content, suggestion.content),
    changes.length > 0 &&
      h(
        "dl.facts",
        {},
        changes.map((change) => changeRow(change, Boolean(target))),
      ),
    isStale && h("p.muted.text", {}, whyStale(target)),
    suggestion.reason && h("p.muted.text", {}, suggestion.reason),
    (target || suggestion.derived_from.length > 0) &&
      h(
        "p.line.small",
        {},
        target && link(target.id, "The memory"),
        suggestion.derived_from.slice(0, MOST_SOURCES).map((id, at) => link(id, `Source ${at + 1}`)),
      ),
  ];
  const rewordFirst = () => reword("Reword and accept", "Accept", suggestion.content, accept);
  const decisions = [
    !isStale && { label: "Accept", key: "a", look: ".primary", done: "Accepted", work: () => accept() },
    !isStale &&
      suggestion.action !== "archive" && {
        label: "Reword",
        key: "e",
        done: "Reworded and accepted",
        work: rewordFirst,
      },
    { label: "Dismiss", key: "d", done: "Dismissed", work: () => settle("dismiss") },
  ];
  return { label: `${title}: ${clip(suggestion.content, 60)}`, body, decisions };
}

function whyStale(target) {
  if (!target) return "The memory is gone, so this cannot be accepted.";
  if (target.state === "archived") return "The memory has since been archived, so this cannot be accepted.";
  return `The memory has since changed, so this cannot be accepted. It now says: “${clip(target.content, 400)}”`;
}

function changeRow({ name, before, after }, showsBefore) {
  function spelled(value) {
    if (value === null || value.length === 0) return "none";
    if (typeof value === "boolean") return value ? "yes" : "no";
    if (name === "occurred_at") return moment(value);
    return ["importance", "confidence"].includes(name) ? percent(value) : [value].flat().join(", ");
  }
  const label = name === "occurred_at" ? "Happened" : capitalised(words(name));
  return [
    h("dt", {}, label),
    h("dd.text", {}, showsBefore && h("del", {}, spelled(before)), h("ins", {}, spelled(after))),
  ];
}
