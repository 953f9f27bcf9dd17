// The keyboard: when a key counts as a shortcut, and the sheet that lists them.

import { go } from "./address.js";
import { h } from "./dom.js";
import { ask } from "./overlays.js";

const SHEET = [
  [["/"], "Search"],
  [["j", "k"], "Next and previous; the arrows work too"],
  [["→", "←"], "Into the pane, to scroll it; back to the list"],
  [["x", "X"], "Select one; select up to here"],
  [["n", "e"], "New memory; edit"],
  [["c", "p", "a"], "Confirm; protect or unprotect; archive or restore"],
  [["Del"], "Forget, after a question"],
  [["o"], "Open the conversation"],
  [["a", "e", "d"], "On a card: accept or keep; reword; dismiss or drop"],
  [["u"], "Undo"],
  [["1", "…", "6"], "Switch view"],
  [["Esc"], "Leave a field, clear the selection or close"],
];

export function showShortcuts() {
  const row = ([keys, meaning]) => [
    h(
      "dt.line",
      {},
      keys.map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, meaning),
  ];
  const note = h("p.muted", {}, "A key presses the button that shows it.");
  return ask({ title: "Keyboard", body: [h("dl.shortcuts", {}, SHEET.map(row)), note] });
}

/** A function that presses the control for `key` in `scope`, if it has one. */
export function keyIn(scope, key) {
  const control = [...(scope?.querySelectorAll("[data-key]") ?? [])].find((one) => one.dataset.key === key);
  return control && (() => control.click());
}

/** The keys for `Rows` beside a pane. In the pane, up and down are left to scroll it. */
export function browsingKeys(rows, pane) {
  const step = (by) => () => {
    const id = rows.neighbour(by);
    if (id) go({ id, mark: null }, "step");
    (rows.node.checkVisibility() ? rows : pane).focus();
  };
  const inPane = pane.contains(document.activeElement);
  const arrows = inPane
    ? { ArrowLeft: () => rows.focus() }
    : { ArrowDown: step(1), ArrowUp: step(-1), ArrowRight: () => pane.focus() };
  return { ...arrows, j: step(1), k: step(-1) };
}

/** `actionFor(key)` gives the function to run, or nothing to leave the key to the browser. */
export function listenForShortcuts(actionFor) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (event.target.matches("select, textarea, input:not([type=checkbox], [type=range])")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    // A held key may move, and must not go on to press one button after another.
    const mayRepeat = /^(j|k|Arrow.*|Page.*|Tab| )$/.test(event.key);
    if (event.repeat && !mayRepeat) return event.preventDefault();
    const action = actionFor(["Backspace", "Delete"].includes(event.key) ? "Del" : event.key);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
