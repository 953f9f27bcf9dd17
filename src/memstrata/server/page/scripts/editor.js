// The forms that write a new memory or revise one.

import { get, orNull, patch, post } from "./api.js";
import { h } from "./dom.js";
import { currentName, here } from "./here.js";
import { SecondThought, ask } from "./overlays.js";
import { FAMILIES, capitalised, difference, field, option, words } from "./parts.js";

const split = (text, separator) =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
const area = (name, text, rows, more) => h("textarea", { name, rows, ...more }, text);
const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    options.map(([value, label]) => option(value, label, chosen)),
  );

export const textField = (text) => field("Text", area("content", text, 6, { required: true, autofocus: true }));

// How each field is shown, and how what was typed into it is read.
const prose = (label) => ({
  label,
  control: (name, value) => area(name, value, 2),
  read: (text) => text.trim() || null,
});
const lines = (label) => ({
  label,
  control: (name, value) => area(name, value?.join("\n"), 3),
  read: (text) => split(text, "\n"),
});
const choice = (label, values) => ({
  label,
  control: (name, value) => select(name, [["", "Not set"], ...values.map((one) => [one, capitalised(one)])], value),
  read: (text) => text || null,
});
const TAGS = {
  label: "Tags, with commas between",
  control: (name, tags) => h("input", { type: "text", name, value: tags.join(", ") }),
  read: (text) => split(text, ","),
};
const CONFIDENCE = {
  label: "Confidence, in percent",
  control: (name, value) =>
    h("input", { type: "number", name, min: 0, max: 100, required: true, value: Math.round(100 * value) }),
  read: (text) => Number(text) / 100,
};
const DETAILS = {
  episode: {
    outcome: prose("Outcome"),
    outcome_type: choice("How it went", ["success", "partial", "failure"]),
    lessons: lines("Lessons, one to a line"),
  },
  note: { reason: prose("Reason") },
  goal: { description: prose("Description"), status: choice("Status", ["active", "paused", "completed"]) },
};

/** Fields for `values`. `changed()` gives only those that were touched, so the rest stay as stored. */
function fieldsFor(kinds, values) {
  const controls = Object.entries(kinds).map(([name, kind]) => [name, kind, kind.control(name, values[name])]);
  const before = controls.map(([, , control]) => control.value);
  const changed = () =>
    Object.fromEntries(
      controls
        .filter(([, , { value }], at) => value !== before[at])
        .map(([name, kind, { value }]) => [name, kind.read(value)]),
    );
  return { nodes: controls.map(([, kind, control]) => field(kind.label, control)), changed };
}

export function create() {
  // The project that the form names, even if the address changes behind it.
  const { project, name } = here;
  const kinds = FAMILIES.record.map((kind) => [kind, capitalised(kind)]);
  const scopes = [name && ["project", `Only ${currentName()}`], ["global", "Every project"]].filter(Boolean);
  const tags = fieldsFor({ tags: TAGS }, { tags: [] });
  return ask({
    title: "New memory",
    verb: "Remember",
    body: [
      textField(""),
      h("div.columns", {}, field("Kind", select("kind", kinds, "fact")), field("For", select("scope", scopes))),
      tags.nodes,
    ],
    submit: (form) => post("memories", { ...Object.fromEntries(form), tags: [], ...tags.changed() }, { project }),
  });
}

/** A form with one text, which `submit` is given. */
export const reword = (title, verb, text, submit) =>
  ask({ title, verb, body: textField(text), submit: (form) => submit(form.get("content")) });

export function edit(memory) {
  const text = textField(memory.content);
  const untouched = text.lastChild.value;
  const details = fieldsFor(DETAILS[memory.kind] ?? {}, memory.details);
  const others = fieldsFor({ ...(memory.kind === "belief" && { confidence: CONFIDENCE }), tags: TAGS }, memory);
  // The memory as the user has last been shown it; null once it is known to be forgotten.
  let seen = memory;

  async function save(content) {
    const changes = { ...others.changed(), details: details.changed() };
    if (!seen) {
      const { kind, scope, tags, project } = memory;
      return post(
        "memories",
        { kind, scope, tags, content, ...changes, details: { ...memory.details, ...changes.details } },
        { project },
      );
    }
    if (seen.state === "archived") seen = await post(`memories/${seen.id}/restore`, { revision: seen.revision });
    return patch(`memories/${seen.id}`, {
      ...changes,
      ...(content !== untouched && { content }),
      revision: seen.revision,
    });
  }

  return ask({
    title: `Edit ${words(memory.kind)}`,
    verb: "Save",
    body: [text, details.nodes, others.nodes],
    async submit() {
      try {
        return await save(text.lastChild.value);
      } catch (error) {
        if (!seen || ![404, 409].includes(error.status)) throw error;
        const current = await get(`memories/${seen.id}`).catch(orNull);
        if (current?.revision === seen.revision) throw error;
        seen = current;
        throw whatHappened(memory, current);
      }
    },
  });
}

function whatHappened(opened, current) {
  if (!current)
    return new SecondThought(
      "Save as a new memory",
      "Nothing was saved: this memory was forgotten while you were editing it.",
    );
  const said = ({ content, details, tags }) =>
    [content, ...Object.keys(DETAILS[opened.kind] ?? {}).map((name) => details[name]), tags]
      .flat()
      .filter(Boolean)
      .join("\n");
  const now = said(current) !== said(opened) && [
    " It now says:",
    h("blockquote", {}, difference(said(opened), said(current))),
  ];
  if (current.state === "archived") {
    return new SecondThought(
      "Restore and save",
      "Nothing was saved: this memory was archived while you were editing it, so agents no longer get it.",
      now,
    );
  }
  return new SecondThought(
    "Save over it",
    "Nothing was saved: this memory was changed while you were editing it.",
    now,
  );
}
