// Dialogs and toasts.

import { fill, h } from "./dom.js";
import { button, iconButton } from "./parts.js";

const TOAST_MILLISECONDS = 10_000;
const toasts = document.querySelector("#toasts");

/** One that tells of a failure, or offers an `undo` button, stays until the next or until it is closed. */
export function toast(message, failed = false, undo = null) {
  const node = h(
    "div.toast",
    { role: failed && "alert" },
    h("span.text", {}, message),
    undo,
    iconButton("cross", "Close this message", () => node.remove()),
  );
  fill(toasts, node);
  if (!failed && !undo) setTimeout(() => node.remove(), TOAST_MILLISECONDS);
}

/** Word of an earlier failure would be taken for the outcome of what comes next. */
export const clearFailure = () => toasts.querySelector("[role=alert]:not(:has([data-key]))")?.remove();

// The server took a secret or a private span out of what was saved.
addEventListener("notice", ({ detail }) => toast(detail, true));

/** What `submit` throws to keep its form open, show `explanation`, and offer another `verb`. */
export class SecondThought extends Error {
  constructor(verb, ...explanation) {
    super();
    Object.assign(this, { verb, explanation });
  }
}

/**
 * Show a modal form, and resolve with what `submit` returns, or with undefined if it is cancelled.
 * If `submit` throws, the form stays open with the message, so nothing typed is lost.
 * It cannot be submitted until the promise `ready`, if there is one, is fulfilled.
 */
export function ask({ title, body, verb, danger = false, ready, submit }) {
  const problem = h("div.problem", { role: "alert" });
  const go = verb && h(`button.primary${danger ? ".danger" : ""}`, { disabled: Boolean(ready) }, verb);
  const cancel = button(verb ? "Cancel" : "Close", leave);
  cancel.autofocus = danger;
  ready?.then(
    () => (go.disabled = false),
    (error) => fill(problem, error.message),
  );
  let result;
  let isSending = false;

  async function onsubmit(event) {
    event.preventDefault();
    if (!go || go.disabled) return;
    go.disabled = isSending = true;
    try {
      result = await submit(new FormData(form));
      close();
    } catch (error) {
      fill(problem, error.explanation ?? error.message);
      if (error.verb) fill(go, error.verb);
    } finally {
      go.disabled = isSending = false;
    }
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) form.requestSubmit();
    if (event.key !== "Escape" || event.isComposing) return;
    // A browser lets a page refuse the `cancel` event only once in a row.
    event.preventDefault();
    if (!event.repeat) leave();
  }

  const typed = () => JSON.stringify([...form.querySelectorAll("textarea, [type=text]")].map(({ value }) => value));
  const hasDraft = () => typed() !== untouched;
  const holdBack = (event) => hasDraft() && event.preventDefault();

  async function leave() {
    if (isSending) return;
    const question = { title: "Discard what you typed?", verb: "Discard", danger: true, submit: () => true };
    if (!hasDraft() || (await ask(question))) close();
  }

  const form = h("form", { onsubmit }, h("h2", {}, title), body, problem, h("footer", {}, cancel, go));
  const dialog = h("dialog", { "aria-label": title, oncancel: holdBack, onclose: close }, form);
  const untouched = typed();
  const closed = Promise.withResolvers();
  const listening = new AbortController();
  const isTopmost = () => [...document.querySelectorAll("dialog")].at(-1) === dialog;

  function close() {
    listening.abort();
    dialog.close();
    dialog.remove();
    closed.resolve(result);
  }

  addEventListener("beforeunload", holdBack, { signal: listening.signal });
  // On the window, since a button that is disabled while it waits gives up the focus.
  addEventListener("keydown", (event) => !event.defaultPrevented && isTopmost() && onkeydown(event), {
    signal: listening.signal,
  });
  document.body.append(dialog);
  dialog.showModal();
  return closed.promise;
}
