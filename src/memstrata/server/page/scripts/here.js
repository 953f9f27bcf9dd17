// The stack and the project in view, as the server last described them.

import { isTeamRule } from "./parts.js";

export const here = { projects: [] };

/** Two projects with one name are told apart by their ids. */
export function projectName(id) {
  if (!id) return "global";
  const name = here.projects.find((project) => project.id === id)?.name;
  const isShared = here.projects.some((other) => other.name === name && other.id !== id);
  return isShared ? `${name} (${id})` : (name ?? id);
}

export const currentName = () => (here.project ? projectName(here.project) : (here.name ?? "No project"));

/** Where a memory applies. */
export const homeOf = (memory) => (isTeamRule(memory) ? "the repository’s files" : projectName(memory.project));
