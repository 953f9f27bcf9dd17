// Conversations by day on the left, and one of them on the right.

import { choiceParameter, go, linkTo, place, textParameter } from "./address.js";
import { firstOf } from "./api.js";
import { h, redraw } from "./dom.js";
import { projectName } from "./here.js";
import { Loader } from "./loader.js";
import { SCOPES } from "./memories.js";
import { clip, counted, day, empty, hour, option } from "./parts.js";
import { Rows } from "./rows.js";
import { browsingKeys, keyIn } from "./shortcuts.js";
import { viewTitle } from "./sidebar.js";
import { transcriptPane } from "./transcript.js";

export function conversationsView() {
  const rows = new Rows("Conversations", () => listing.extend());
  const transcript = transcriptPane(close, markOpen);
  const scope = choiceParameter(
    "scope",
    "Scope",
    Object.entries(SCOPES).map(([value, label]) => option(value, label)),
  );
  const until = textParameter("input", "until", { type: "date", max: "9999-12-31" });
  const header = h(
    "header",
    {},
    viewTitle("Conversations"),
    h("div.line", {}, scope, h("label.line.muted.small", {}, "Up to", until)),
  );
  const root = h(
    "div.browser.reader",
    {},
    h("section.listing", { "aria-label": "Conversations" }, header, rows.node),
    transcript.node,
  );
  let listed = [];

  const listing = new Loader(
    rows.node,
    (query, count) => firstOf("conversations", query, count),
    ({ items, hasMore }, isNewQuestion) => {
      listed = items;
      const days = [...Map.groupBy(items, (one) => day(one.ended_at))];
      redraw(
        rows.list,
        days.flatMap(([name, ones]) => [
          [name, 0, () => h("li.day", {}, name)],
          ...ones.map((one) => [one.opening.id, one, () => row(one)]),
        ]),
      );
      const advice = ["They are captured once you connect an agent with ", h("code", {}, "memstrata setup"), "."];
      rows.finish({ hasMore, isNewQuestion, nothing: empty("talk", "No conversations", advice) });
      markOpen();
    },
  );

  function show() {
    until.show();
    const lastMoment = until.value && new Date(`${until.value}T23:59:59.999`).toISOString();
    markOpen();
    return Promise.all([
      listing.show({ project: place().project, scope: scope.show(), until: lastMoment }),
      transcript.show(),
    ]);
  }

  /** The address may name any message of a conversation, and a row names its first. */
  function markOpen() {
    const { id } = place();
    const isListed = listed.some((one) => one.opening.id === id);
    root.toggleAttribute("data-open", Boolean(id));
    rows.mark(id && (isListed ? id : transcript.openingId()), (one) =>
      linkTo("conversations", { id: one, mark: null }),
    );
  }

  function close() {
    go({ id: null, mark: null });
    rows.focus();
  }

  const shortcut = (key) =>
    ({ ...browsingKeys(rows, transcript.node), Escape: close })[key] ?? keyIn(transcript.node, key);
  return { root, show, shortcut };
}

function row({ opening, project, messages, ended_at: endedAt }) {
  const facts = [hour(endedAt), projectName(project), counted(messages, "message")];
  return h(
    "li.row",
    { "data-id": opening.id },
    h("a", {}, h("p.text", {}, clip(opening.content, 200)), h("p.line", {}, facts.join(" · "))),
  );
}
