// Every change to the stack goes through `act`: one at a time, and never from a stale part of the page.

import { clearFailure, toast } from "./overlays.js";
import { button } from "./parts.js";

const main = document.querySelector("main");
let refresh;

/** `work` reads all that is on show again, and resolves when that is drawn. */
export const afterEachChange = (work) => (refresh = work);

/**
 * Run `work`, unless other work is under way. It resolves with nothing if the user cancelled, and
 * else with what to tell them, if anything: `{ message, failed, undo }`, where `undo` is more work.
 */
export async function act(work) {
  if (main.ariaDisabled) return;
  main.ariaDisabled = "true";
  clearFailure();
  let outcome;
  try {
    outcome = await work().catch((error) => ({ message: error.message, failed: true }));
    if (outcome) await refresh();
  } finally {
    main.ariaDisabled = null;
    if (outcome?.message)
      toast(outcome.message, outcome.failed, outcome.undo && actionButton("Undo", outcome.undo, { key: "u" }));
  }
}

export const actionButton = (label, work, options) =>
  button(label, ({ target }) => target.closest("[aria-busy]") || act(work), options);

// By the second click of a double click, another button may lie under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
