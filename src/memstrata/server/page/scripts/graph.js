// Provenance as a graph with a row for each memory: what was derived from this one above it,
// and its sources below. A source that is cited twice is one node with two edges.

import { linkTo } from "./address.js";
import { h, svg } from "./dom.js";
import { clip, familyOf, kindBadge, number } from "./parts.js";

const [ROW, LANE, BEND, MOST_LANES, MOST_SOURCES, MOST_DERIVED] = [28, 18, 9, 8, 40, 10];

export function provenanceGraph({ chain, derived }) {
  const own = chain[0].id;
  const sources = [...new Map(chain.map((link) => [link.id, link])).values()];
  const above = derived
    .filter((memory) => !sources.some((link) => link.id === memory.id))
    .map((memory) => ({ id: memory.id, depth: -1, memory }));
  const links = [...above.slice(0, MOST_DERIVED), ...sources.slice(0, MOST_SOURCES)];
  const firstLane = above.length ? 1 : 0;
  const nodes = new Map(
    links.map((link, row) => {
      const lane = Math.min(MOST_LANES, chain.find((first) => first.id === link.id)?.depth ?? -1) + firstLane;
      return [link.id, { ...link, x: 6 + LANE * lane, y: ROW * (row + 0.5) }];
    }),
  );
  const citations = [...above.map((link) => [link.id, own]), ...chain.map((link) => [link.cited_by, link.id])];
  const edges = citations.map((ids) => ids.map((id) => nodes.get(id))).filter((ends) => ends.every(Boolean));
  const left = above.length + sources.length - links.length;

  const dot = ({ id, x, y, memory }) =>
    svg("circle", {
      cx: x,
      cy: y,
      r: 4,
      class: id === own && "own",
      "data-tone": memory ? familyOf(memory.kind) : "plain",
    });
  const row = (node) => h("li", { style: { height: `${ROW}px`, paddingLeft: `${node.x + 12}px` } }, caption(node, own));
  return [
    h(
      "div.graph",
      {},
      svg("svg", { "aria-hidden": "true" }, edges.map(edge), [...nodes.values()].map(dot)),
      h("ol", {}, [...nodes.values()].map(row)),
    ),
    left > 0 && h("p.muted.small", {}, `And ${number(left)} more.`),
  ];
}

function edge([from, to]) {
  const bend = to.y - BEND * Math.sign(to.y - from.y);
  return svg("path", { d: `M${from.x} ${from.y}V${bend}Q${from.x} ${to.y} ${from.x + BEND} ${to.y}H${to.x}` });
}

function caption({ id, depth, memory }, own) {
  if (!memory) return h("span.muted", {}, "A source that was forgotten, or is someone else’s");
  if (id === own) return h("strong", {}, "This memory");
  return h(
    "a",
    { href: linkTo("memories", { id }) },
    depth < 0 && h("span.muted", {}, "derived"),
    kindBadge(memory.kind),
    h("span.clipped", {}, clip(memory.content, 160)),
  );
}
