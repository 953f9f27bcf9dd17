// What an agent gets: the block that `load` prints, and what the hook adds to a prompt.

import { go, linkTo, place, textParameter } from "./address.js";
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { Loader } from "./loader.js";
import { addressFor, badge, clip, counted, day, familyOf, field, kindBadge, number, words } from "./parts.js";
import { heading } from "./sidebar.js";

const BUDGETS = [
  100, 150, 200, 300, 400, 500, 750, 1000, 1500, 2000, 2400, 3000, 4000, 6000, 8000, 12000, 16000, 24000, 32000, 50000,
];
const DEFAULT_BUDGET = 8000;

export function previewView() {
  const parts = [promptPart(), startPart()];
  const lead = "Word for word what an agent gets in a new conversation. Looking strengthens nothing.";
  const root = h(
    "div.view.scrolls",
    { tabindex: 0 },
    heading("Agent’s view", lead),
    parts.map((part) => part.node),
  );
  return { root, show: () => Promise.all(parts.map((part) => part.show())) };
}

/** The lines of a block. One that quotes a memory is a link, but no stop for the Tab key: there may be a thousand. */
function lines(text) {
  return text.split("\n").map((line) => {
    const id = line.match(/^- \[([0-9a-f]+)\]/)?.[1];
    return id ? h("a", { href: linkTo("memories", { id }), tabindex: -1 }, line) : h("span", {}, line);
  });
}

function promptPart() {
  const prompt = textParameter("textarea", "prompt", { rows: 2, placeholder: "Type what you would ask your agent" });
  const answer = h("div.parts");
  const node = h(
    "section.card",
    { "aria-label": "With a prompt" },
    h("h2", {}, "With a prompt"),
    field("The prompt", prompt),
    answer,
  );
  const loader = new Loader(
    answer,
    async ({ project, prompt }) => prompt && post("preview", { prompt }, { project }),
    draw,
  );

  function draw(preview) {
    if (!preview) return fill(answer);
    const { text, summary, left_out: leftOut } = preview;
    fill(
      answer,
      h("p", { role: "status" }, summary),
      text && h("pre.block.text", { role: "region", "aria-label": "Added to the prompt" }, lines(text)),
      leftOut.length > 0 && [
        h("h3", {}, "Left out"),
        h("ul.left-out", { "aria-label": "Left out" }, leftOut.map(omission)),
      ],
    );
  }

  function show() {
    prompt.show();
    return loader.show({ project: place().project, prompt: place().prompt?.trim() });
  }

  return { node, show };
}

function omission({ memory, passage, explanation }) {
  return h(
    "li",
    {},
    h("a.text", { href: addressFor(memory, passage) }, clip(passage, 240)),
    h("p.line.muted.small", {}, kindBadge(memory.kind), day(memory.occurred_at), h("strong", {}, explanation)),
  );
}

function startPart() {
  const figure = h("span.figure");
  const slider = h("input", {
    type: "range",
    max: BUDGETS.length - 1,
    "aria-label": "Budget",
    oninput: () => go({ budget: BUDGETS[slider.value] }, "budget"),
  });
  const task = textParameter("input", "task", { type: "text", placeholder: "What bears on it comes first" });
  const summary = h("span.muted.push", { role: "status" });
  const strata = h("div.strata", { "aria-hidden": "true" });
  const legend = h("p.line");
  const block = h("pre.block.text", { role: "region", "aria-label": "The block" });
  const node = h(
    "section.card",
    { "aria-label": "At the start" },
    h("h2", {}, "At the start"),
    h("p.muted.small", {}, "By default, hooks give 2,400 tokens, and ", h("code", {}, "load"), " gives 8,000."),
    h("p.line", {}, figure, h("span.muted", {}, "token budget"), summary),
    slider,
    strata,
    legend,
    field("The task at hand, if any", task),
    block,
  );
  const loader = new Loader(
    block,
    ({ project, ...asked }) => post("load/text", { ...asked, track_access: false }, { project }),
    draw,
  );

  function draw({ text, tokens, budget, shown, excluded }) {
    fill(
      summary,
      `${number(tokens)} used by ${counted(shown.length, "memory", "memories")} · ${number(excluded)} did not fit`,
    );
    const kinds = [...Map.groupBy(shown, (item) => item.kind)];
    const share = (items) => `${(100 * items.reduce((sum, item) => sum + item.tokens, 0)) / budget}%`;
    fill(
      strata,
      kinds.map(([kind, items]) =>
        h("span", { "data-tone": familyOf(kind), title: words(kind), style: { width: share(items) } }),
      ),
    );
    fill(
      legend,
      kinds.map(([kind, items]) => badge(familyOf(kind), `${words(kind)} ${number(items.length)}`)),
    );
    fill(block, lines(text));
  }

  function show() {
    const { project, task: query, budget: asked } = place();
    const budget = BUDGETS.find((one) => one === Number(asked)) ?? DEFAULT_BUDGET;
    task.show();
    slider.value = BUDGETS.indexOf(budget);
    slider.ariaValueText = `${number(budget)} tokens`;
    fill(figure, number(budget));
    return loader.show({ project, budget, query });
  }

  return { node, show };
}
