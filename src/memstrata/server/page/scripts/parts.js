// Small pieces that several views share.

import { linkTo } from "./address.js";
import { h, svg } from "./dom.js";

export const FAMILIES = {
  record: ["preference", "decision", "fact", "lesson"],
  experience: ["episode", "note"],
  identity: ["value", "belief", "goal", "drive", "relationship"],
  distilled: ["long_term", "summary", "narrative"],
  evidence: ["raw"],
};

const ICONS = {
  layers: "M12 3 3 8l9 5 9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5",
  inbox: "M3 13 6 5h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  eye: "M2 12s3.5-7 10-7 10 7 10 7-3.5 7-10 7S2 12 2 12zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  pulse: "M2 12h5l3-8 4 16 3-8h5",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
  check: "M4 12.5l5.5 5.5L20 6.5",
  shield: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6z",
  box: "M3 4h18v5H3zM5 9v11h14V9M10 13h4",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  plus: "M12 5v14M5 12h14",
  cross: "M6 6l12 12M18 6 6 18",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 3v18M12 8h6M12 12h8M12 16h6",
  keys: "M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14.5h8",
  talk: "M4 5h16v11H10l-4.5 4v-4H4zM8 9h8M8 12.5h5",
  spark: "M11 4l1.8 5.2L18 11l-5.2 1.8L11 18l-1.8-5.2L4 11l5.2-1.8zM19 3v4M17 5h4M18 18v3M16.5 19.5h3",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
};

export const familyOf = (kind) => Object.keys(FAMILIES).find((name) => FAMILIES[name].includes(kind));
export const words = (name) => name.replaceAll("_", " ");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const hour = (time) => new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });
export const isMessage = (memory) => memory?.kind === "raw" && memory.conversation !== null;
/** A rule in the repository's files, which is changed there. */
export const isTeamRule = (memory) => memory.author === "file" && memory.source === "repository";
// What was learned may be in the user's own words, and still they have not vouched for it.
export const isTrusted = (memory) =>
  memory.verification === "confirmed" || (memory.author === "user" && memory.source !== "learned");

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** `key` is the shortcut that presses it. */
export const button = (label, onclick, { look = "", symbol, key } = {}) =>
  h(`button${look}`, { type: "button", onclick, "data-key": key }, symbol && icon(symbol), label);

export const iconButton = (symbol, label, onclick) =>
  h("button.quiet", { type: "button", onclick, title: label, "aria-label": label }, icon(symbol));

export const field = (label, control) => h("label.field", {}, label, control);
export const option = (value, label, chosen) => h("option", { value, selected: value === chosen }, label);
export const badge = (tone, ...label) => h("span.badge", { "data-tone": tone }, label);
export const kindBadge = (kind) => badge(familyOf(kind), words(kind));

export function badges(memory) {
  if (isTeamRule(memory)) return [kindBadge(memory.kind), badge("plain", "team rule")];
  const standing = memory.source === "learned" ? "learned" : "unconfirmed";
  return [
    kindBadge(memory.kind),
    memory.state === "archived" && badge("plain", icon("box"), memory.details.superseded_by ? "replaced" : "archived"),
    !isTrusted(memory) && !isMessage(memory) && badge("warn", standing),
    memory.protected && badge("plain", icon("shield"), "protected"),
  ];
}

/** A bar that goes beside the figure it shows. */
export const meter = (fraction, tone) =>
  h("span.meter", { "data-tone": tone }, h("span", { style: { width: `${100 * Math.max(0, fraction)}%` } }));

export const empty = (symbol, title, ...advice) =>
  h("div.empty", {}, icon(symbol), h("h2", {}, title), h("p", {}, advice));

export const memoryLink = (memory, most = 160) =>
  h("a.link.text", { href: linkTo("memories", { id: memory.id }) }, clip(memory.content, most));

/** The address of a message in its conversation, with `passage` marked if it holds that. */
export function inConversation(message, passage = "") {
  const start = passage ? message.content.indexOf(passage) : -1;
  return linkTo("conversations", { id: message.id, mark: start >= 0 && `${start}-${start + passage.length}` });
}

/** Where to read a passage: a message in its conversation, and any other memory by itself. */
export const addressFor = (memory, passage) =>
  isMessage(memory) ? inConversation(memory, passage) : linkTo("memories", { id: memory.id });

/** The stretch of `text` around `passage`, with that marked. */
export function aroundPassage(text, passage, reach = 140) {
  const start = passage ? text.indexOf(passage) : -1;
  if (start < 0) return clip(text, 3 * reach);
  const before = text.slice(Math.max(0, start - reach), start);
  return [start > reach && "…", before, h("mark", {}, passage), clip(text.slice(start + passage.length), reach)];
}

/** The new text, with the one stretch of words that differs from the old marked. */
export function difference(before, after) {
  const [old, now] = [before, after].map((text) => text.split(/([\s.,;:!?])/));
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === now[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [removed, added] = [old, now].map((parts) => parts.slice(head, parts.length - tail).join(""));
  return h(
    "p.text",
    {},
    now.slice(0, head).join(""),
    removed && h("del", {}, removed),
    added && h("ins", {}, added),
    now.slice(now.length - tail).join(""),
  );
}
