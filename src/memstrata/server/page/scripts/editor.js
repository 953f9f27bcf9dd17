// The form that writes a new memory or revises one.

import { get, patch, post } from "./api.js";
import { h } from "./dom.js";
import { ask } from "./overlays.js";
import { FAMILIES, field, option } from "./parts.js";

const textField = (content) =>
  field("Text", h("textarea", { name: "content", rows: 6, required: true, autofocus: true }, content));

const select = (name, options, chosen) =>
  h("select", { name }, options.map(([value, label]) => option(value, label, chosen)));

const tagsField = (tags) =>
  field("Tags, with commas between", h("input", { type: "text", name: "tags", value: tags.join(", ") }));

const tagsIn = (form) => form.get("tags").split(",").map((tag) => tag.trim()).filter(Boolean);

export function create() {
  const kinds = FAMILIES.record.map((kind) => [kind, kind]);
  const scopes = [["project", "This project"], ["global", "Every project"]];
  return ask({
    title: "New memory",
    verb: "Remember",
    body: [textField(""), h("div.columns", {}, field("Kind", select("kind", kinds, "fact")), field("For", select("scope", scopes))), tagsField([])],
    submit: (form) => post("memories", { ...Object.fromEntries(form), tags: tagsIn(form) }),
  });
}

export function acceptReworded(suggestion) {
  return ask({
    title: "Reword and accept",
    verb: "Accept",
    body: textField(suggestion.content),
    submit: (form) => post(`suggestions/${suggestion.id}/accept`, Object.fromEntries(form)),
  });
}

export function edit(memory) {
  let { revision } = memory;
  return ask({
    title: "Edit memory",
    verb: "Save",
    body: [
      textField(memory.content),
      tagsField(memory.tags),
    ],
    async submit(form) {
      // Untouched tags are not sent, since one may hold a comma.
      const tags = form.get("tags") === memory.tags.join(", ") ? undefined : tagsIn(form);
      try {
        return await patch(`memories/${memory.id}`, { ...Object.fromEntries(form), tags, revision });
      } catch (error) {
        const current = error.status === 409 && (await get(`memories/${memory.id}`));
        if (!current || current.revision === revision) throw error;
        revision = current.revision;
        throw new Error(`This was changed elsewhere, and now says: “${current.content}” Save again to replace that.`);
      }
    },
  });
}
