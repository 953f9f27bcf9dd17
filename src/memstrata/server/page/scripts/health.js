// How much needs attention, the button that helps with each part, and what the stack holds.

import { actionButton } from "./acting.js";
import { change } from "./actions.js";
import { place } from "./address.js";
import { get, post, put } from "./api.js";
import { chooser } from "./chooser.js";
import { h, redraw } from "./dom.js";
import { textField } from "./editor.js";
import { currentName, here } from "./here.js";
import { Loader } from "./loader.js";
import { ask } from "./overlays.js";
import {
  badge,
  capitalised,
  counted,
  familyOf,
  field,
  kindBadge,
  memoryLink,
  meter,
  number,
  percent,
  words,
} from "./parts.js";
import { heading } from "./sidebar.js";

const MOST_LINKS = 3;
const toneOf = (score) => (score <= 30 ? "good" : score <= 70 ? "warn" : "bad");
const archive = (title) => (memories) => pick(title, "Archive", memories, (ticked) => change("archive", ticked));

/** For each dimension, its buttons: a label, and work that is given the memories that it names. */
const REMEDIES = {
  context_pressure: { "Archive the weakest…": archive("Archive the weakest") },
  unsaved_work: { "Save a checkpoint…": saveCheckpoint },
  consolidation_debt: { "Learn from them": consolidate },
  ageing_raw: { "Sum up in a note…": writeNote, "Archive…": archive("Archive raw entries") },
  uncertain_beliefs: { "Archive…": archive("Archive uncertain beliefs") },
  conflicting_beliefs: { "Settle…": archive("Archive the beliefs that are wrong") },
  fading_beliefs: {
    "Reinforce…": (memories) =>
      pick("Which still hold?", "Reinforce", memories, (ticked) => change("reinforce", ticked)),
  },
};

export function healthView() {
  const report = h("div.parts");
  const root = h(
    "div.view.scrolls",
    { tabindex: 0 },
    heading("Health", "What needs attention in this project and your global memories."),
    report,
  );
  const loader = new Loader(
    report,
    (asked) => Promise.all([get("health", asked), get("status", asked)]),
    ([health, status]) =>
      redraw(report, [
        ["tiles", status, () => tiles(status)],
        ["attention", [health, here.command], () => attention(health)],
        status.total > 0 && ["kinds", status.counts, () => kinds(status.counts)],
      ]),
  );
  return { root, show: () => loader.show({ project: place().project }) };
}

function tiles({ total, archived, pending_suggestions: pending, vectors }) {
  const tile = (figure, label) => h("li.card", {}, h("span.figure", {}, figure), h("span.muted", {}, label));
  const all = vectors.embedded + vectors.missing + vectors.stale;
  return h(
    "ul.tiles",
    {},
    tile(number(total), "active"),
    tile(number(archived), "archived"),
    tile(number(pending), "in the inbox"),
    tile(vectors.model ? percent(all ? vectors.embedded / all : 1) : "Off", "searchable by meaning"),
  );
}

function attention({ score, level, dimensions }) {
  const row = (one) =>
    h(
      "li",
      { "aria-label": capitalised(words(one.name)) },
      h("div", {}, h("h3", {}, capitalised(words(one.name))), h("p.muted.small", {}, one.detail)),
      meter(one.score / 100, toneOf(one.score)),
      h("data", { value: one.score }, one.score),
      one.score > 0 && remedy(one),
    );
  // In a fixed order, so that no button moves when a figure falls.
  return h(
    "section.card",
    {},
    h(
      "div.line",
      {},
      h("h2", {}, "Need for attention"),
      badge(toneOf(score), level),
      h("span.figure.push", {}, score),
      h("span.muted", {}, "of 100"),
    ),
    h("ul.dimensions", {}, dimensions.map(row)),
  );
}

/** A command line that acts on this stack and project, wherever it is pasted. */
const command = (text) =>
  h(
    "code",
    {},
    text.replace(/^memstrata( --stack \S+)?/, () => here.command),
  );

function remedy({ name, remedy, memories }) {
  if (/\bID\b/.test(remedy))
    return h("p.remedy.muted.small", {}, "All of them are protected, so none can be archived.");
  const buttons = Object.entries(REMEDIES[name]).map(([label, work]) => actionButton(label, () => work(memories)));
  return h(
    "div.remedy",
    {},
    memories.length > 0 &&
      h(
        "ul.links.small",
        {},
        memories.slice(0, MOST_LINKS).map((one) => h("li", {}, memoryLink(one, 100))),
      ),
    h("div.line", {}, buttons, here.has_folder && command(remedy)),
  );
}

function pick(title, verb, memories, submit, ...fields) {
  const choices = chooser(memories, (memory) => `${percent(memory.strength)} strength`);
  return ask({
    title,
    verb,
    body: [choices.node, fields],
    submit(form) {
      if (!choices.ticked().length) throw new Error("Tick at least one.");
      return submit(choices.ticked(), form);
    },
  });
}

function writeNote(entries) {
  const { project } = here;
  async function write(ticked, form) {
    await post(
      "memories",
      { kind: "note", content: form.get("content"), derived_from: ticked.map(({ id }) => id) },
      { project },
    );
    return { message: `Wrote a note from ${counted(ticked.length, "entry", "entries")}.` };
  }
  return pick("Sum up in a note", "Write the note", entries, write, textField(""));
}

async function saveCheckpoint() {
  const { project } = here;
  const found = await get("checkpoint", { project });
  const saved = found?.automatic ? null : found;
  return ask({
    title: `Save a checkpoint for ${currentName()}`,
    verb: saved ? "Replace the checkpoint" : "Save",
    body: [
      field(
        "Where the work stands",
        h("textarea", { name: "task", rows: 3, required: true, autofocus: true }, saved?.task),
      ),
      field("Pending steps, one to a line", h("textarea", { name: "pending", rows: 3 }, saved?.pending.join("\n"))),
      field("Context", h("textarea", { name: "context", rows: 2 }, saved?.context)),
    ],
    async submit(form) {
      const pending = form
        .get("pending")
        .split("\n")
        .filter((step) => step.trim());
      await put("checkpoint", { task: form.get("task"), pending, context: form.get("context").trim() }, { project });
      return { message: "Saved the checkpoint." };
    },
  });
}

async function consolidate() {
  const { created, strengthened, suggested, problems } = await post("long-term/consolidate");
  const message = `${counted(created, "long-term memory", "long-term memories")} made, ${strengthened} strengthened, ${suggested} suggested.`;
  return { message: [message, ...problems].join(" "), failed: problems.length > 0 };
}

function kinds(counts) {
  const held = Object.entries(counts)
    .filter(([, count]) => count)
    .sort((a, b) => b[1] - a[1]);
  const row = ([kind, count]) =>
    h("li", {}, kindBadge(kind), meter(count / held[0][1], familyOf(kind)), h("data", { value: count }, number(count)));
  return h("section.card", {}, h("h2", {}, "By kind"), h("ul.kinds", {}, held.map(row)));
}
