// What can be done to one memory or to many.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { edit } from "./editor.js";
import { ask, toast } from "./overlays.js";
import { button, clip, counted, isTrusted, kindBadge } from "./parts.js";

const MOST_AT_ONCE = 1000;
const isActive = (memory) => memory.state === "active";

export const ACTIONS = [
  { name: "edit", label: "Edit", symbol: "pencil", key: "e", fits: isActive, single: true },
  { name: "confirm", label: "Confirm", done: "Confirmed", symbol: "check", key: "c", fits: (one) => isActive(one) && !isTrusted(one) },
  { name: "protect", label: "Protect", done: "Protected", symbol: "shield", key: "p", fits: (one) => isActive(one) && !one.protected },
  { name: "unprotect", label: "Unprotect", done: "Unprotected", symbol: "shield", key: "p", fits: (one) => isActive(one) && one.protected },
  { name: "archive", label: "Archive", done: "Archived", symbol: "box", key: "a", fits: isActive, undo: "restore" },
  { name: "restore", label: "Restore", done: "Restored", symbol: "undo", key: "a", fits: (one) => !isActive(one) },
  { name: "forget", label: "Forget", done: "Forgot", symbol: "bin", key: "Delete", fits: () => true, look: ".danger" },
];

function* batches(items) {
  for (let at = 0; at < items.length; at += MOST_AT_ONCE) yield items.slice(at, at + MOST_AT_ONCE);
}

const named = (name) => ACTIONS.find((action) => action.name === name);

export const actionsFor = (memories) =>
  ACTIONS.filter((action) => memories.some(action.fits) && (memories.length === 1 || !action.single));

export const actionButtons = (memories) =>
  actionsFor(memories).map((action) =>
    button(action.label, () => perform(action, memories), { ...action, title: `Shortcut: ${action.key}` }),
  );

/** Tell the views. `outcomes` pairs each id with the memory as it now is, or null if it is gone. */
export function announce(outcomes = []) {
  document.dispatchEvent(new CustomEvent("changed", { detail: new Map(outcomes) }));
}

export async function perform(action, memories) {
  if (action.name === "edit") {
    const saved = await edit(memories[0]);
    if (saved) announce([[saved.id, saved]]);
    return;
  }
  const targets = action.name === "forget" ? await agreeToForget(memories) : memories.filter(action.fits);
  if (!targets) return;
  const results = [];
  for (const batch of batches(targets.map(({ id, revision }) => ({ id, revision })))) {
    results.push(...(await post("bulk", { action: action.name, memories: batch })));
  }
  const done = results.filter((result) => !result.error);
  const failed = results.filter((result) => result.error);
  const summary = `${action.done} ${counted(done.length, "memory", "memories")}.`;
  if (failed.length) {
    toast(`${summary} ${failed.length} could not be changed: ${failed[0].error.message}`, { failed: true });
  } else {
    const undo = action.undo && (() => perform(named(action.undo), done.map((result) => result.memory)));
    toast(summary, { undo });
  }
  announce(results.map((result) => [result.id, result.memory]));
}

/** The memories to erase, with any related ones that the user ticks; undefined if they cancel. */
function agreeToForget(memories) {
  const choice = (memory) =>
    h(
      "label",
      {},
      h("input", { type: "checkbox", name: memory.id }),
      kindBadge(memory.kind),
      h("span.clipped", {}, clip(memory.content, 200)),
    );
  // Finding copies reads the whole stack, so the question opens first and its button waits.
  const offer = h("div.offer", { role: "status" }, h("p.muted", {}, "Looking for copies, sources and what was derived…"));
  const found = new Map();
  async function findRelated() {
    for (const batch of batches(memories)) {
      for (const memory of await post("related", { ids: batch.map(({ id }) => id) })) found.set(memory.id, memory);
    }
    for (const { id } of memories) found.delete(id);
    fill(
      offer,
      found.size
        ? [h("h3", {}, "These may say the same. Tick any that should go too."), h("div.choices", {}, [...found.values()].map(choice))]
        : h("p.muted", {}, "No other memory repeats it, or is linked to it."),
    );
  }
  return ask({
    title: memories.length === 1 ? "Forget this memory?" : `Forget ${counted(memories.length, "", "memories")}?`,
    verb: "Forget for good",
    danger: true,
    body: [
      memories.length === 1 && h("blockquote.text", {}, clip(memories[0].content, 400)),
      h(
        "p.muted",
        {},
        "This cannot be undone; archiving can. The bytes stay on disk until you run ",
        h("code", {}, "memstrata memory purge"),
        ".",
      ),
      offer,
    ],
    ready: findRelated(),
    submit: (form) => [...memories, ...[...found.values()].filter((memory) => form.has(memory.id))],
  });
}
