// What can be done to one memory or to many.

import { actionButton } from "./acting.js";
import { inPlainWords, postInBatches } from "./api.js";
import { chooser } from "./chooser.js";
import { fill, h } from "./dom.js";
import { edit } from "./editor.js";
import { here } from "./here.js";
import { ask } from "./overlays.js";
import { clip, counted, isMessage, isTeamRule, isTrusted, kindBadge, number } from "./parts.js";

const isActive = (memory) => memory.state === "active";

const ACTIONS = {
  edit: { label: "Edit", key: "e", fits: isActive, single: true, work: async ([memory]) => (await edit(memory)) && {} },
  confirm: { label: "Confirm", key: "c", done: "Confirmed", fits: (one) => isActive(one) && !isTrusted(one) },
  protect: { label: "Protect", key: "p", done: "Protected", fits: (one) => isActive(one) && !one.protected },
  unprotect: { label: "Unprotect", key: "p", done: "Unprotected", fits: (one) => isActive(one) && one.protected },
  archive: { label: "Archive", key: "a", done: "Archived", fits: isActive, undo: "restore" },
  restore: { label: "Restore", key: "a", done: "Restored", fits: (one) => !isActive(one), undo: "archive" },
  forget: { label: "Forget", key: "Del", done: "Forgot", fits: () => true, look: ".danger", work: forget },
  reinforce: { done: "Reinforced", fits: () => false },
};
const RELATIONS = {
  copy: "says the same",
  derived: "derived from it",
  source: "its source",
  same_detail: "has the same detail",
};

/** Where two buttons have one key, the first gets it. `afterwards` is given the ids that were changed. */
export function actionButtons(chosen, afterwards = () => {}) {
  const memories = chosen.filter((memory) => !isTeamRule(memory));
  const offered = Object.entries(ACTIONS).filter(
    ([, action]) => memories.some(action.fits) && (chosen.length === 1 || !action.single),
  );
  return offered.map(([name, action], at) => {
    async function work() {
      const targets = memories.filter(action.fits);
      const outcome = await (action.work?.(targets) ?? change(name, targets));
      if (outcome?.ids) afterwards(outcome.ids, name);
      return outcome;
    }
    return actionButton(action.label, work, {
      look: action.look,
      key: offered[at - 1]?.[1].key !== action.key && action.key,
    });
  });
}

/** Work for `act`. Each memory is changed only at the revision that was shown. */
export async function change(name, memories) {
  const action = ACTIONS[name];
  const results = await postInBatches("bulk", memories, (batch) => ({
    action: name,
    memories: batch.map(({ id, revision }) => ({ id, revision })),
  }));
  const done = results.filter((result) => !result.error);
  const failed = results.filter((result) => result.error);
  const quoted = (id) => `“${clip(memories.find((memory) => memory.id === id).content, 50)}”`;
  // What is forgotten should not linger in a message.
  const what = done.length === 1 && name !== "forget" ? quoted(done[0].id) : counted(done.length, "memory", "memories");
  const others = failed.length > 1 ? ` and ${number(failed.length - 1)} more were` : " was";
  const sentences = [
    done.length > 0 && `${action.done} ${what}.`,
    failed.length > 0 && `${quoted(failed[0].id)}${others} left alone. ${inPlainWords(failed[0].error)}`,
  ];
  return {
    ids: done.map((result) => result.id),
    message: sentences.filter(Boolean).join(" "),
    failed: failed.length > 0,
    undo:
      action.undo &&
      done.length > 0 &&
      (() =>
        change(
          action.undo,
          done.map((result) => result.memory),
        )),
  };
}

export const cannotBeUndone = () =>
  h(
    "p.muted",
    {},
    "This cannot be undone. The bytes stay on disk until you run ",
    h("code", {}, `memstrata --stack ${here.stack} memory purge`),
    ".",
  );

/** The memories that are erased along with others, with no choice about it. */
export const goingToo = (memories) =>
  memories.length > 0 && [
    h("h3", {}, "Learned from these words, and erased with them"),
    h(
      "ul.going",
      { tabindex: 0 },
      memories.map((one) => h("li", {}, kindBadge(one.kind), h("span.clipped", {}, clip(one.content, 200)))),
    ),
  ];

async function forget(memories) {
  // Finding copies reads the whole stack, so the question opens first and its button waits.
  const offer = h(
    "div.offer",
    {},
    h("p.muted", { role: "status" }, "Looking for copies, sources and what was derived…"),
  );
  let choices;
  async function findRelated() {
    const found = await postInBatches("related", memories, (batch) => ({ ids: batch.map(({ id }) => id) }));
    const others = new Map(found.map((memory) => [memory.id, memory]));
    for (const { id } of memories) others.delete(id);
    const { learned = [], optional = [] } = Object.groupBy(others.values(), (one) =>
      one.relation === "learned" ? "learned" : "optional",
    );
    choices = chooser(optional, (memory) => RELATIONS[memory.relation]);
    const warning =
      optional.some(isMessage) && h("p.muted.small", {}, "A message takes along what was learned in its words.");
    const rest = optional.length
      ? [h("h3", {}, "These may say the same. Tick any that should go too."), choices.node, warning]
      : h("p.muted", {}, "No other memory repeats it, or is linked to it.");
    fill(offer, goingToo(learned), rest);
  }
  return ask({
    title: memories.length === 1 ? "Forget this memory?" : `Forget ${number(memories.length)} memories?`,
    verb: "Forget for good",
    danger: true,
    body: [
      h(
        "blockquote.text",
        { tabindex: memories.length > 3 && 0 },
        memories.map((one) => h("p", {}, clip(one.content, memories.length === 1 ? 400 : 120))),
      ),
      cannotBeUndone(),
      offer,
    ],
    ready: findRelated(),
    submit: () => change("forget", [...memories, ...choices.ticked()]),
  });
}
