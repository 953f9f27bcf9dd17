// The keyboard: when a key counts as a shortcut, and the sheet that lists them.

import { h } from "./dom.js";
import { ask } from "./overlays.js";

const SHEET = [
  [["/"], "Search"],
  [["j", "k"], "Next and previous; the arrows work too"],
  [["x", "X"], "Select one; select up to here"],
  [["n", "e"], "New memory; edit"],
  [["c", "p"], "Confirm; protect or unprotect"],
  [["a"], "Archive or restore"],
  [["Delete"], "Forget, after a question"],
  [["a", "e", "d"], "In the inbox: accept; reword; dismiss"],
  [["1", "2", "3", "4"], "Switch view"],
  [["Esc"], "Leave a field, clear the selection or close"],
];

export function showShortcuts() {
  const row = ([keys, meaning]) => [h("dt.line", {}, keys.map((key) => h("kbd", {}, key))), h("dd", {}, meaning)];
  return ask({ title: "Keyboard", body: h("dl.shortcuts", {}, SHEET.map(row)) });
}

/** `actionFor(key)` gives the function to run, or nothing to leave the key to the browser. */
export function listenForShortcuts(actionFor) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (event.target.matches("select, input:is([type=text], [type=search])")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const action = actionFor(event.key === "Backspace" ? "Delete" : event.key);
    if (!action) return;
    event.preventDefault();
    // A held key may move, and must not go on to archive or accept one memory after another.
    if (!event.repeat || /^(j|k|Arrow.*)$/.test(event.key)) action();
  });
}
