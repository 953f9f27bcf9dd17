// A memory's strength over time: solid up to now, dotted for what comes if it is not used.

import { svg } from "./dom.js";
import { day, percent } from "./parts.js";

const [WIDTH, HEIGHT, TOP, BOTTOM, RIGHT] = [460, 118, 16, 20, 50];
const TIERS = { strong: [0.8, 1], fading: [0.5, 0.8], weak: [0.2, 0.5], dormant: [0, 0.2] };

export function strengthCurve({ curve, strength, as_of: asOf }) {
  const points = curve.map((point) => [Date.parse(point.at), point.strength]);
  const now = [Date.parse(asOf), strength];
  const [start, end] = [points[0][0], points.at(-1)[0]];
  const x = (time) => ((WIDTH - RIGHT) * (time - start)) / (end - start || 1);
  const y = (level) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - level);
  const line = (part) => `M${part.map(([time, level]) => `${x(time)} ${y(level)}`).join("L")}`;
  const label = (text, left, top, anchor, look) =>
    svg("text", { x: left, y: top, "text-anchor": anchor, class: look }, text);
  const description = `Strength is ${percent(strength)} now, and ${percent(points.at(-1)[1])} on ${day(end)} if it is not used`;

  return svg(
    "svg",
    { class: "curve", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    Object.entries(TIERS).map(([name, [low, high]]) => [
      svg("path", { class: "rule", d: `M0 ${y(low)}H${WIDTH}` }),
      label(name, WIDTH, y((low + high) / 2) + 3.5, "end"),
    ]),
    svg("path", { class: "area", d: `${line(points)}V${y(0)}H0Z` }),
    svg("path", { class: "past", d: line([...points.filter(([time]) => time < now[0]), now]) }),
    svg("path", { class: "future", d: line([now, ...points.filter(([time]) => time > now[0])]) }),
    svg("circle", { cx: x(now[0]), cy: y(strength), r: 5 }),
    label("now", x(now[0]) + 2, y(strength) - 9, x(now[0]) < 12 ? "start" : "middle", "now"),
    label(day(start), 0, HEIGHT - 4, "start"),
    label(day(end), WIDTH - RIGHT, HEIGHT - 4, "end"),
  );
}
