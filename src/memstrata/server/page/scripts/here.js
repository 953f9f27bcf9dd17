// The stack and the project in view, as the server last described them.

import { h } from "./dom.js";

export const here = { projects: [] };

/** Two projects with one name are told apart by their ids. */
export function projectName(id) {
  if (!id) return "global";
  const name = here.projects.find((project) => project.id === id)?.name;
  const isShared = here.projects.some((other) => other.name === name && other.id !== id);
  return isShared ? `${name} (${id})` : (name ?? id);
}

export const currentName = () => (here.project ? projectName(here.project) : (here.name ?? "No project"));

/** A command line that acts on this stack and project, wherever it is pasted. */
export const command = (text) =>
  h(
    "code",
    {},
    text.replace(/^memstrata( --stack \S+)?/, () => here.command),
  );
