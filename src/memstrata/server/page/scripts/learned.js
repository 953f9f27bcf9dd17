// What was learned from conversations lately, each item beside the words that it came from.

import { linkTo, place } from "./address.js";
import { post } from "./api.js";
import { cardList } from "./cards.js";
import { facts, quotation, workOf } from "./detail.js";
import { h } from "./dom.js";
import { edit, reword } from "./editor.js";
import { projectName } from "./here.js";
import { badge, clip, counted, day, empty } from "./parts.js";
import { heading } from "./sidebar.js";

const MOST_SOURCES = 2;
const SORTS = {
  rule: ["Rule", "record"],
  said: ["Said earlier", "evidence"],
  command: ["Command", "distilled"],
  episode: ["Episode", "experience"],
};

export function learnedView() {
  const nothing = () =>
    empty(
      "spark",
      "Nothing learned yet",
      "Rules, commands and episodes appear here as you work with a connected agent.",
    );
  const cards = cardList({ path: "learned", card, nothing, newestFirst: true });
  const lead =
    "Drawn from your conversations, the latest first. Agents get it already: keep what is right, and drop what is not.";
  const root = h("div.view.scrolls", { tabindex: 0 }, heading("Learned", lead), cards.node);
  return { ...cards, root, show: () => cards.show({ project: place().project }) };
}

function card({ sort, text, memory, sources, replaced }) {
  const [name, tone] = SORTS[sort];
  const { outcome = null, lessons = null } = memory.details;
  const isKept = sort !== "said" && memory.verification === "confirmed";
  const wording = sort === "said" ? text : memory.content;
  const keep = async (content, { revision } = memory) => ({
    became: await post(`learned/${memory.id}/keep`, { content, revision }),
  });
  async function rewordFirst() {
    if (sort !== "episode") return reword("Reword and keep", "Keep", wording, keep);
    const saved = await edit(memory);
    return saved && keep(undefined, saved);
  }
  async function drop() {
    const dropped = await post(`learned/${memory.id}/drop`, { revision: memory.revision });
    // Restoring a line that was only quoted would make a rule of it.
    return {
      undo:
        sort !== "said" &&
        (() => Promise.all(dropped.map(({ id, revision }) => post(`memories/${id}/restore`, { revision })))),
    };
  }
  const older = (one) =>
    h(
      "p.small",
      {},
      h("span.muted", {}, "Replaces "),
      h("a", { href: linkTo("memories", { id: one.id }) }, h("del.text", {}, clip(one.content, 240))),
    );
  const body = [
    h(
      "p.line",
      {},
      badge(tone, name),
      isKept && badge("good", "kept"),
      h("span.muted.small.push", {}, `${projectName(memory.project)} · ${day(memory.occurred_at)}`),
    ),
    h(
      "div.beside",
      {},
      h(
        "div",
        {},
        h("a.lesson.text", { href: linkTo("memories", { id: memory.id }) }, wording),
        sort === "episode" && facts({ outcome, lessons }),
        replaced.map(older),
      ),
      h(
        "div",
        {},
        sources.slice(0, MOST_SOURCES).map((message) => quotation(message, wording)),
        sort === "command" && sources.slice(0, 1).map(workOf),
        sources.length > MOST_SOURCES &&
          h("p.muted.small", {}, `And ${counted(sources.length - MOST_SOURCES, "more message")}.`),
        !sources.length && h("p.muted.small", {}, "The words that it came from were erased."),
      ),
    ),
  ];
  const decisions = [
    !isKept && { label: "Keep", key: "a", look: ".primary", done: "Kept", work: () => keep() },
    { label: "Reword", key: "e", done: "Reworded and kept", work: rewordFirst },
    { label: "Drop", key: "d", done: "Dropped, and not learned again", work: drop },
  ];
  return { label: `${name}: ${clip(text, 60)}`, body, decisions };
}
