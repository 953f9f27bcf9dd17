// The pane that shows one memory.

import { actionButtons } from "./actions.js";
import { get } from "./api.js";
import { strengthCurve } from "./curve.js";
import { h } from "./dom.js";
import { provenanceGraph } from "./graph.js";
import { homeOf } from "./here.js";
import {
  aroundPassage,
  badges,
  capitalised,
  counted,
  day,
  difference,
  icon,
  iconButton,
  inConversation,
  isMessage,
  memoryLink,
  meter,
  moment,
  percent,
  words,
} from "./parts.js";

const MOST_REVISIONS = 50;
const MOST_QUOTED = 3;

export async function fetchDetail(id) {
  const parts = ["history", "strength", "provenance"].map((part) => get(`memories/${id}/${part}`));
  const [history, outlook, provenance] = await Promise.all(parts);
  return { memory: history.at(-1), history, outlook, provenance };
}

/** The part for `redraw` that a row knows enough for. `hit` is its search result, if a search is on. */
export function summaryPart(memory, hit, close) {
  const { superseded_by, supersedes, ...details } = memory.details;
  const passage = hit?.passage !== memory.content && hit?.passage;
  const build = () =>
    h(
      "header",
      {},
      h(
        "div.line",
        {},
        badges(memory),
        h("span.muted.small.push", {}, homeOf(memory)),
        iconButton("cross", "Close", close),
      ),
      h(
        "p.content.text",
        { tabindex: memory.content.length > 400 && 0 },
        aroundPassage(memory.content, passage, Infinity),
      ),
      Object.keys(details).length > 0 && facts(details),
      isMessage(memory) && conversationLink(memory, hit?.passage),
      h(
        "div.line.actions",
        {},
        actionButtons([memory], (ids, name) => name === "forget" && ids.includes(memory.id) && close()),
      ),
    );
  return ["summary", [memory.id, memory.revision, passage, location.hash], build];
}

/** The other parts. */
export function detailParts({ memory, history, outlook, provenance }, hit) {
  const alone = provenance.chain.length + provenance.derived.length === 1;
  const said = provenance.chain.filter((link) => link.depth === 1 && isMessage(link.memory)).map((link) => link.memory);
  const { replaced, replaced_by: newer } = provenance;
  const part = (title, aside, data, body) => [title, [data, location.hash], () => section(title, aside, body())];
  const links = (memories) =>
    h(
      "ul.links",
      {},
      memories.map((one) => h("li", {}, memoryLink(one))),
    );
  return [
    newer && part("Replaced by", day(memory.updated_at), newer, () => links([newer])),
    replaced.length > 0 && part("It replaced", "", replaced, () => links(replaced)),
    said.length > 0 &&
      part("Where it was said", "", said, () =>
        said.slice(0, MOST_QUOTED).map((one) => quotation(one, history[0].content)),
      ),
    hit && part("Why it was found", `${percent(hit.probability)} likely to be relevant`, hit, () => reasons(hit)),
    part("Strength", `${percent(outlook.strength)}, ${outlook.tier}`, memory, () => strength(outlook)),
    part("Provenance", "", provenance, () =>
      alone ? h("p.muted.small", {}, origin(memory)) : provenanceGraph(provenance),
    ),
    part("History", counted(history.length, "revision"), history, () => revisions(history)),
    part("Details", "", memory, () => facts(about(memory))),
  ];
}

const conversationLink = (message, passage) =>
  h(
    "a.link.line.small",
    { href: inConversation(message, passage), "data-key": "o" },
    icon("talk"),
    "Open the conversation",
  );

/** The commands that an agent ran and the files that it edited before a message. */
export const workOf = ({ details: { work } }) =>
  work &&
  h(
    "ul.work",
    {},
    work.map((step) => h("li", {}, h("code.text", {}, step))),
  );

/** The words that something was drawn from, and the way to their conversation. */
export const quotation = (message, passage) =>
  h(
    "figure.quotation",
    {},
    h("blockquote.text", {}, aroundPassage(message.content, passage)),
    h(
      "figcaption.line.muted.small",
      {},
      `${capitalised(message.speaker ?? "someone")}, ${day(message.occurred_at)}`,
      isMessage(message) && conversationLink(message, passage),
    ),
  );

function section(title, aside, body) {
  return h(
    "section",
    { "aria-label": title },
    h("div.line", {}, h("h2", {}, title), h("span.muted.small.push", {}, aside)),
    body,
  );
}

const spelled = (value) => (typeof value === "object" ? JSON.stringify(value) : value);

export function facts(values) {
  const rows = Object.entries(values).filter(([, value]) => value !== null && value.length !== 0);
  const row = ([name, value]) => [h("dt", {}, words(name)), h("dd.text", {}, [value].flat().map(spelled).join("\n"))];
  return h("dl.facts", {}, rows.map(row));
}

function about(memory) {
  return {
    project: homeOf(memory),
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
      {
        title: Object.entries(signals)
          .map(([name, part]) => `${name} ${signed(part)}`)
          .join(", "),
      },
      h("span", {}, meaning),
      meter(share / hit.reasons[0].share, "good"),
      h("data", { value: share }, signed(share)),
    );
  return h("ul.reasons", {}, hit.reasons.map(row));
}

function strength(outlook) {
  const next = outlook.next_tier && `Unused, it is ${outlook.next_tier} from ${day(outlook.next_tier_at)}.`;
  return [
    outlook.curve.length > 0 && strengthCurve(outlook),
    h("p.muted.small", {}, [...outlook.reasons, next].join(" ")),
  ];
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
  return h(
    "ol.history",
    {},
    history
      .slice(first)
      .map((now, at) => row(now, first + at))
      .reverse(),
  );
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
    details: "details changed",
  };
  const differing = Object.keys(names).filter((name) => JSON.stringify(before[name]) !== JSON.stringify(now[name]));
  return capitalised(differing.map((name) => names[name]).join(", ") || "updated");
}
