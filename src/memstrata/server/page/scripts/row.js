// One line of the list.

import { place } from "./address.js";
import { h } from "./dom.js";
import { homeOf } from "./here.js";
import { badges, clip, day, meter, percent } from "./parts.js";

const SHOWN_CHARACTERS = 320;
const LEAD_IN = 60;
const NOTICEABLY_FADED = 0.95;
const LOADED_FROM = 0.5;
const TIE_BREAKERS = ["detail", "standing", "voice", "variety"];

export function row(memory, oncheck) {
  const faded = memory.state === "active" && memory.strength < NOTICEABLY_FADED;
  const tone = memory.strength >= LOADED_FROM ? "good" : "warn";
  const why = memory.reasons?.map((reason) => reason.name).filter((name) => !TIE_BREAKERS.includes(name));
  return h(
    "li.row",
    { "data-id": memory.id },
    h("input", {
      type: "checkbox",
      onclick: oncheck,
      tabindex: -1,
      "aria-label": `Select ${clip(memory.content, 60)}`,
    }),
    h(
      "a",
      {},
      h(
        "p.text",
        {},
        memory.speaker && h("strong", {}, `${memory.speaker}: `),
        excerpt(passageOf(memory), memory.matched ?? []),
      ),
      h(
        "p.line",
        {},
        badges(memory),
        h("span", {}, day(memory.occurred_at), memory.project !== place().project && ` · ${homeOf(memory)}`),
        faded && h("span.line", {}, meter(memory.strength, tone), `${percent(memory.strength)} strength`),
        why?.length > 0 && h("span.why.push", {}, `by ${why.slice(0, 2).join(" and ")}`),
      ),
    ),
  );
}

/** A hit is shown by the part of it that matched. */
function passageOf({ content, passage = content }) {
  return content.indexOf(passage) > 0 ? `…${passage}` : passage;
}

/** The text from just before its first match, with the matches marked. `stems` begin words. */
function excerpt(text, stems) {
  if (!stems.length) return clip(text, SHOWN_CHARACTERS);
  // A stem such as "retri" stands for "retry" too.
  const escaped = stems.map((stem) => stem.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/(?<=..)i$/, "[iy]"));
  const match = new RegExp(`((?<![a-z])(?:${escaped.join("|")})[a-z]*)`, "iu");
  const first = text.search(match);
  const start = first > 2 * LEAD_IN ? first - LEAD_IN : 0;
  const parts = clip(text.slice(start), SHOWN_CHARACTERS).split(match);
  return [start > 0 && "…", parts.map((part, at) => (at % 2 ? h("mark", {}, part) : part))];
}
