// How much needs attention, and what the stack holds.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, capitalised, familyOf, heading, kindBadge, meter, number, percent, words } from "./parts.js";

const toneOf = (score) => (score <= 30 ? "good" : score <= 70 ? "warn" : "bad");

export function healthView() {
  const title = heading("Health", "What needs attention in this project and your global memories, and the command that helps.");
  const root = h("div.view", { tabindex: 0 }, title);

  async function reload() {
    const [health, status] = await Promise.all([get("health"), get("status")]);
    fill(root, title, tiles(status), attention(health), status.total > 0 && kinds(status.counts));
  }

  return { root, reload, changed: reload };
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
      {},
      h(
        "div",
        {},
        h("h3", {}, capitalised(words(one.name))),
        h("p.line.small", {}, h("span.muted", {}, one.detail), one.score > 0 && h("code", {}, one.remedy)),
      ),
      meter(one.score / 100, toneOf(one.score)),
      h("data", { value: one.score }, one.score),
    );
  return h(
    "section.card",
    {},
    h("div.line", {}, h("h2", {}, "Need for attention"), badge(toneOf(score), level), h("span.figure.push", {}, score), h("span.muted", {}, "of 100")),
    h("ul.dimensions", {}, dimensions.toSorted((a, b) => b.score - a.score).map(row)),
  );
}

function kinds(counts) {
  const held = Object.entries(counts).filter(([, count]) => count).sort((a, b) => b[1] - a[1]);
  const row = ([kind, count]) =>
    h("li", {}, kindBadge(kind), meter(count / held[0][1], familyOf(kind)), h("data", { value: count }, number(count)));
  return h("section.card", {}, h("h2", {}, "By kind"), h("ul.kinds", {}, held.map(row)));
}
