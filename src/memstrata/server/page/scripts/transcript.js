// One conversation, read from a message outwards, with what the agent was given and what was learned.

import { actionButton } from "./acting.js";
import { cannotBeUndone, change, goingToo } from "./actions.js";
import { linkTo, place } from "./address.js";
import { get, orNull, remove } from "./api.js";
import { chooser } from "./chooser.js";
import { workOf } from "./detail.js";
import { fill, h, redraw } from "./dom.js";
import { projectName } from "./here.js";
import { Loader } from "./loader.js";
import { ask } from "./overlays.js";
import {
  addressFor,
  badge,
  button,
  capitalised,
  clip,
  counted,
  day,
  empty,
  hour,
  icon,
  iconButton,
  isMessage,
  kindBadge,
  memoryLink,
} from "./parts.js";

const STEP = 30;
const MOST_AT_ONCE = 1000;
const SHOWN_CHARACTERS = 1200;
const NOTICES = { withdrawn: "told that it was withdrawn", edited: "told that it was edited" };

/** `onShown` hears that a conversation has been drawn. */
export function transcriptPane(close, onShown) {
  const node = h("aside.detail.transcript.scrolls", { "aria-label": "Conversation", tabindex: 0, "data-keys": true });
  const loader = new Loader(node, fetchConversation, draw, { before: 10, after: STEP });
  let shown = null;

  function draw(found, isNewQuestion) {
    shown = found;
    const first = node.querySelector(".message");
    const top = first?.getBoundingClientRect().top;
    redraw(node, parts(found));
    if (isNewQuestion) {
      node.scrollTop = 0;
      const anchor = node.querySelector("[aria-current]");
      if (found?.messages[0].id !== place().id || place().mark)
        (anchor?.querySelector("mark") ?? anchor)?.scrollIntoView({ block: "center" });
      if (found && document.activeElement === document.body) node.focus();
    } else if (first?.isConnected) {
      node.scrollTop += first.getBoundingClientRect().top - top;
    }
    onShown();
  }

  function parts(found) {
    if (found === undefined)
      return [
        ["none", 0, () => empty("talk", "Pick a conversation", "Read it, see what the agent was given, or erase it.")],
      ];
    if (found === null)
      return [
        [
          "gone",
          0,
          () => empty("bin", "No such conversation", "It was erased, or the link is wrong. ", button("Close", close)),
        ],
      ];
    const { conversation, messages, anchorId, hasEarlier, hasLater } = found;
    const more = (label, side) => [
      side,
      0,
      () =>
        button(label, () => loader.extend((reach) => ({ ...reach, [side]: reach[side] + STEP + (reach[side] >> 1) })), {
          look: ".more",
        }),
    ];
    const given = (position, occasion) =>
      conversation.given
        .filter((one) => one.position === position && (!occasion || one.occasion === occasion))
        .map((one) => [`given ${conversation.given.indexOf(one)}`, one, () => delivery(one)]);
    const said = (one, at) => {
      const data = {
        learned: conversation.derived.filter((memory) => shownUnder(memory).includes(one.id)),
        isNewDay: at === 0 || day(one.occurred_at) !== day(messages[at - 1].occurred_at),
        mark: one.id === anchorId && (place().mark ?? ""),
      };
      return [
        ...given(one.position, "start"),
        [one.id, [one.revision, data], () => message(one, data)],
        ...given(one.position, "prompt"),
      ];
    };
    return [
      ["header", conversation, () => header(conversation, close)],
      hasEarlier && more("Earlier messages", "before"),
      ...messages.flatMap(said),
      ...(hasLater ? [more("Later messages", "after")] : given(null)),
    ];
  }

  const show = () => loader.show({ id: place().id, mark: place().mark });
  return { node, show, openingId: () => shown?.conversation.opening.id };
}

/** An episode cites every message of its thread, and is shown once, at the end. */
const shownUnder = ({ kind, derived_from: sources }) => (kind === "episode" ? sources.slice(-1) : sources);

async function fetchConversation({ id }, { before, after }) {
  if (!id) return undefined;
  const reads = [get(`conversations/${id}`), outwards(id, "before", before + 1), outwards(id, "after", after + 1)];
  const [conversation, earlier, later] = (await Promise.all(reads).catch(orNull)) ?? [];
  if (!conversation) return null;
  // Both sides begin with the message itself, and hold one more than is shown if the conversation goes on.
  const messages = [...earlier.slice(1, before + 1).reverse(), ...later.slice(0, after + 1)];
  return {
    conversation,
    messages,
    anchorId: later[0].id,
    hasEarlier: earlier.length > before + 1,
    hasLater: later.length > after + 1,
  };
}

/** A message, then up to `count` on one side of it, the nearest first. */
async function outwards(id, side, count) {
  const step = Math.min(count, MOST_AT_ONCE);
  const found = await get(`memories/${id}/around`, { before: 0, after: 0, [side]: step });
  if (side === "before") found.reverse();
  if (step === count || found.length <= step) return found;
  return [...found.slice(0, -1), ...(await outwards(found.at(-1).id, side, count - step))];
}

function header(conversation, close) {
  const { opening, project, messages, started_at: startedAt, given } = conversation;
  const facts = [
    projectName(project),
    day(startedAt),
    counted(messages, "message"),
    !given.length && "no record of what the agent was given",
  ];
  return h(
    "header",
    {},
    h(
      "div",
      {},
      h("h2.clipped", {}, clip(opening.content, 160)),
      h("p.muted.small", {}, facts.filter(Boolean).join(" · ")),
    ),
    actionButton("Erase", () => erase(conversation, close), { look: ".danger", symbol: "bin", key: "Del" }),
    iconButton("cross", "Close", close),
  );
}

function erase({ opening, project, messages, started_at: startedAt, derived, erased_with: erasedWith }, close) {
  const staying = derived.filter((memory) => !erasedWith.some(({ id }) => id === memory.id));
  const choices = chooser(staying);
  return ask({
    title: `Erase this conversation, with its ${counted(messages, "message")}?`,
    verb: "Erase for good",
    danger: true,
    body: [
      h(
        "blockquote",
        {},
        h("p.text", {}, clip(opening.content, 240)),
        h("p.muted.small", {}, `${projectName(project)} · ${day(startedAt)}`),
      ),
      cannotBeUndone(),
      goingToo(erasedWith),
      staying.length > 0 && [h("h3", {}, "These cite it. Tick any that should go too."), choices.node],
    ],
    async submit() {
      await remove(`conversations/${opening.id}`, { messages });
      close();
      const others = await change("forget", choices.ticked());
      return { ...others, message: `Erased the conversation. ${others.message}` };
    },
  });
}

/** `mark` is false for any but the message in the address, and else `START-STOP` or empty. */
function message(memory, { learned, isNewDay, mark }) {
  const { content } = memory;
  const [start, stop] = (mark || "").split("-").map(Number);
  const text = h("p.text");
  const whole =
    stop > start ? [content.slice(0, start), h("mark", {}, content.slice(start, stop)), content.slice(stop)] : content;
  const isCut = mark === false && content.length > SHOWN_CHARACTERS;
  fill(
    text,
    isCut
      ? [clip(content, SHOWN_CHARACTERS), " ", button("Show all", () => fill(text, whole), { look: ".inline" })]
      : whole,
  );
  const when = `${isNewDay ? `${day(memory.occurred_at)}, ` : ""}${hour(memory.occurred_at)}`;
  return h(
    "article.message",
    { "data-author": memory.author, "aria-current": mark !== false && "true" },
    h(
      "p.line.small",
      {},
      h("strong", {}, capitalised(memory.speaker ?? "someone")),
      h("a.muted", { href: linkTo("memories", { id: memory.id }), title: "Open as a memory" }, when),
    ),
    workOf(memory),
    text,
    learned.map((one) =>
      h(
        "p.learned.small",
        {},
        icon("spark"),
        kindBadge(one.kind),
        one.state === "archived" && badge("plain", "archived"),
        memoryLink(one),
      ),
    ),
  );
}

function delivery({ occasion, items }) {
  const summary = `${occasion === "start" ? "At the start" : "With this prompt"}, the agent was given ${counted(items.length, "item")}`;
  return h("details.given", {}, h("summary.small", {}, summary), h("ul", {}, items.map(givenItem)));
}

function givenItem({ how, text, memory, revision }) {
  if (how === "checkpoint")
    return h(
      "li",
      {},
      badge("plain", "checkpoint"),
      text ? h("span.text", {}, text) : h("span.muted", {}, "One that has since been replaced"),
    );
  if (!memory)
    return h(
      "li",
      {},
      h("span.muted", {}, "A memory that has since been forgotten"),
      how in NOTICES && badge("warn", NOTICES[how]),
    );
  const since = memory.state === "archived" ? "archived since" : memory.revision !== revision && "changed since";
  const note = NOTICES[how] ?? since;
  const label = isMessage(memory)
    ? badge("evidence", `${memory.speaker ?? "said"}, ${day(memory.occurred_at)}`)
    : kindBadge(memory.kind);
  return h(
    "li",
    {},
    label,
    h("span", {}, h("a.text", { href: addressFor(memory, text) }, text), " ", note && badge("warn", note)),
  );
}
