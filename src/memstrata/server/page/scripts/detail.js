// The pane that shows one memory.

import { actionButtons } from "./actions.js";
import { get } from "./api.js";
import { strengthCurve } from "./curve.js";
import { h } from "./dom.js";
import { provenanceGraph } from "./graph.js";
import { badges, capitalised, counted, day, difference, iconButton, meter, moment, percent, words } from "./parts.js";

const MOST_REVISIONS = 50;

export async function fetchDetail(id) {
  const parts = ["history", "strength", "provenance"].map((part) => get(`memories/${id}/${part}`));
  const [history, outlook, provenance] = await Promise.all(parts);
  return { memory: history.at(-1), history, outlook, provenance };
}

/** `hit` is the search result for it, if a search is on. */
export function detail({ memory, history, outlook, provenance }, hit, close) {
  const alone = provenance.chain.length + provenance.derived.length === 1;
  return h(
    "article",
    {},
    h(
      "header",
      {},
      h("div.line", {}, badges(memory), h("code.muted.push", {}, memory.id.slice(0, 8)), iconButton("cross", "Close", close)),
      h("p.content.text", {}, memory.content),
      Object.keys(memory.details).length > 0 && facts(memory.details),
      h("div.line.actions", {}, actionButtons([memory])),
    ),
    hit && section("Why it was found", `score ${hit.score.toFixed(2)}`, reasons(hit)),
    section("Strength", `${percent(outlook.strength)}, ${outlook.tier}`, strength(outlook)),
    section("Provenance", "", alone ? h("p.muted.small", {}, origin(memory)) : provenanceGraph(provenance)),
    section("History", counted(history.length, "revision"), revisions(history)),
    section("Details", "", facts(about(memory))),
  );
}

function section(title, aside, body) {
  return h("section", { "aria-label": title }, h("div.line", {}, h("h2", {}, title), h("span.muted.small.push", {}, aside)), body);
}

function facts(values) {
  const rows = Object.entries(values).filter(([, value]) => value !== null && value.length !== 0);
  const row = ([name, value]) => [h("dt", {}, words(name)), h("dd.text", {}, [value].flat().join("\n"))];
  return h("dl.facts", {}, rows.map(row));
}

function about(memory) {
  return {
    scope: memory.scope,
    key: memory.key,
    tags: memory.tags.join(", "),
    author: memory.author,
    owner: memory.owner,
    source: memory.source,
    conversation: memory.conversation,
    speaker: memory.speaker,
    happened: moment(memory.occurred_at),
    importance: percent(memory.importance),
    confidence: percent(memory.confidence),
    last_used: memory.last_accessed ? moment(memory.last_accessed) : "never",
    id: memory.id,
  };
}

function origin(memory) {
  const author = { user: "a person", model: "a model", file: "a repository's file" }[memory.author];
  return `It comes straight from ${author}, and nothing was derived from it.`;
}

function reasons(hit) {
  const signed = (share) => `${share < 0 ? "−" : "+"}${Math.abs(share).toFixed(2)}`;
  const row = ({ meaning, share, signals }) =>
    h(
      "li",
      { title: Object.entries(signals).map(([name, part]) => `${name} ${signed(part)}`).join(", ") },
      h("span", {}, meaning),
      meter(share / hit.reasons[0].share, "good"),
      h("data", { value: share }, signed(share)),
    );
  return h("ul.reasons", {}, hit.reasons.map(row));
}

function strength(outlook) {
  const next = outlook.next_tier && `Unused, it is ${outlook.next_tier} from ${day(outlook.next_tier_at)}.`;
  return [outlook.curve.length > 0 && strengthCurve(outlook), h("p.muted.small", {}, [...outlook.reasons, next].join(" "))];
}

function revisions(history) {
  const row = (now, at) => {
    const before = history[at - 1];
    const reworded = before?.content !== now.content;
    return h(
      "li",
      {},
      h("p.line", {}, h("strong", {}, changes(before, now)), h("span.muted.small.push", {}, moment(now.updated_at))),
      reworded && history.length > 1 && difference((before ?? now).content, now.content),
    );
  };
  const first = Math.max(0, history.length - MOST_REVISIONS);
  return h("ol.history", {}, history.slice(first).map((now, at) => row(now, first + at)).reverse());
}

function changes(before, now) {
  const by = now.author === "model" ? " by a model" : "";
  if (!before) return `Written${by}`;
  const names = {
    content: `edited${by}`,
    state: now.state === "active" ? "restored" : "archived",
    verification: now.verification,
    protected: now.protected ? "protected" : "unprotected",
    kind: `made a ${words(now.kind)}`,
    tags: "retagged",
  };
  const differing = Object.keys(names).filter((name) => String(before[name]) !== String(now[name]));
  return capitalised(differing.map((name) => names[name]).join(", ") || "updated");
}
