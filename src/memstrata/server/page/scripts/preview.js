// What the agent will see: the block that `load` prints, for a budget and a task.

import { post } from "./api.js";
import { fill, h, newest } from "./dom.js";
import { badge, counted, familyOf, field, heading, linkTo, number, words } from "./parts.js";

const BUDGETS = [100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12000, 16000, 24000, 32000, 50000];
const DEFAULT_BUDGET = 8000;

export function previewView() {
  const figure = h("span.figure");
  const slider = h("input", {
    type: "range",
    max: BUDGETS.length - 1,
    value: BUDGETS.indexOf(DEFAULT_BUDGET),
    "aria-label": "Budget",
    oninput: () => reload(),
  });
  const task = h("input", { type: "text", placeholder: "What bears on it comes first", oninput: () => reload() });
  const summary = h("span.muted.push", { role: "status" });
  const strata = h("div.strata", { "aria-hidden": "true" });
  const legend = h("p.line");
  const block = h("pre.block.text", { role: "region", "aria-label": "The block" });
  const root = h(
    "div.view",
    {},
    heading("What the agent will see", "The block that it loads at the start of its work, word for word. Looking strengthens nothing."),
    h(
      "section.card",
      {},
      h("p.line", {}, figure, h("span.muted", {}, "token budget"), summary),
      slider,
      strata,
      legend,
      field("The task at hand, if any", task),
    ),
    block,
  );

  const load = newest((budget) => post("load/text", { budget, query: task.value, track_access: false }), draw);

  function reload() {
    const budget = BUDGETS[slider.value];
    figure.textContent = number(budget);
    slider.ariaValueText = `${number(budget)} tokens`;
    return load(budget);
  }

  function draw({ text, tokens, budget, shown, excluded }) {
    summary.textContent = `${number(tokens)} used by ${counted(shown.length, "memory", "memories")} · ${number(excluded)} left out`;
    const kinds = [...Map.groupBy(shown, (item) => item.kind)];
    const share = (items) => `${(100 * items.reduce((sum, item) => sum + item.tokens, 0)) / budget}%`;
    fill(strata, kinds.map(([kind, items]) => h("span", { "data-tone": familyOf(kind), title: words(kind), style: { width: share(items) } })));
    fill(legend, kinds.map(([kind, items]) => badge(familyOf(kind), `${words(kind)} ${number(items.length)}`)));
    const ids = new Map(shown.map((item) => [item.line, item.id]));
    // Each line is a link, but not a stop for the Tab key: there may be a thousand.
    const line = (said) => (ids.has(said) ? h("a", { href: linkTo(ids.get(said)), tabindex: -1 }, said) : h("span", {}, said));
    fill(block, text.split("\n").map(line));
  }

  return { root, reload, changed: reload };
}
