// A list of memories to tick inside a dialog, which stays usable with thousands.

import { fill, h } from "./dom.js";
import { projectName } from "./here.js";
import { clip, counted, day, kindBadge, number } from "./parts.js";

const FILTERED_FROM = 8;

/** `noteOn(memory)` may say why it is listed. `ticked()` gives the memories that were chosen. */
export function chooser(memories, noteOn = () => null) {
  const rows = memories.map((memory) =>
    h(
      "label",
      {},
      h("input", { type: "checkbox" }),
      h("span.text", {}, clip(memory.content, 240)),
      h(
        "span.line.muted.small",
        {},
        kindBadge(memory.kind),
        [projectName(memory.project), day(memory.occurred_at), noteOn(memory)].filter(Boolean).join(" · "),
      ),
    ),
  );
  const shown = () => rows.filter((row) => !row.hidden);
  const ticked = () => memories.filter((_, at) => rows[at].firstChild.checked);
  const all = h("input", {
    type: "checkbox",
    onclick: () => shown().forEach((row) => (row.firstChild.checked = all.checked)),
  });
  const [allLabel, count] = [h("span"), h("span.muted.small.push", { role: "status" })];
  // Enter would submit the form.
  const filter = h("input", {
    type: "search",
    placeholder: "Filter by words or project",
    "aria-label": "Filter",
    oninput: narrow,
    onkeydown: (event) => event.key === "Enter" && event.preventDefault(),
  });

  function narrow() {
    const wanted = filter.value.toLowerCase().split(/\s+/);
    rows.forEach((row, at) => {
      const said = `${memories[at].content} ${row.lastChild.textContent}`.toLowerCase();
      row.hidden = !wanted.every((word) => said.includes(word));
    });
    drawCounts();
  }

  function drawCounts() {
    const states = shown().map((row) => row.firstChild.checked);
    all.checked = states.length > 0 && states.every(Boolean);
    all.indeterminate = !all.checked && states.some(Boolean);
    fill(allLabel, `Tick all ${number(states.length)}`);
    fill(count, `${number(ticked().length)} of ${counted(rows.length, "memory", "memories")} ticked`);
  }

  drawCounts();
  const node = h(
    "div.chooser",
    { onchange: drawCounts },
    rows.length >= FILTERED_FROM && filter,
    h("div.line", {}, h("label.line", {}, all, allLabel), count),
    h("div.choices", {}, rows),
  );
  return { node, ticked };
}
