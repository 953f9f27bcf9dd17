// Dialogs and toasts.

import { fill, h } from "./dom.js";
import { button } from "./parts.js";

const TOAST_MILLISECONDS = 8000;

export function toast(message, { undo, failed = false } = {}) {
  const takeBack = () => {
    node.remove();
    return undo();
  };
  const node = h("div.toast", { role: failed && "alert" }, message, undo && button("Undo", takeBack));
  fill(document.querySelector("#toasts"), node);
  setTimeout(() => node.remove(), TOAST_MILLISECONDS);
}

// The server took a secret or a private span out of what was saved.
document.addEventListener("notice", ({ detail }) => toast(detail, { failed: true }));

/**
 * Show a modal form, and resolve with what `submit` returns, or with undefined if it is cancelled.
 * If `submit` throws, the form stays open with the message, so nothing typed is lost.
 * It cannot be submitted until the promise `ready`, if there is one, is fulfilled.
 */
export function ask({ title, body, verb, danger = false, ready, submit }) {
  const problem = h("p.problem", { role: "alert" });
  const go = verb && h(`button.primary${danger ? ".danger" : ""}`, { disabled: Boolean(ready) }, verb);
  const cancel = button(verb ? "Cancel" : "Close", () => dialog.close());
  cancel.autofocus = danger;
  ready?.then(
    () => (go.disabled = false),
    (error) => (problem.textContent = error.message),
  );
  let result;

  async function onsubmit(event) {
    event.preventDefault();
    if (!go || go.disabled) return;
    go.disabled = true;
    try {
      result = await submit(new FormData(form));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    } finally {
      go.disabled = false;
    }
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }

  const form = h("form", { onsubmit, onkeydown }, h("h2", {}, title), body, problem, h("footer", {}, cancel, go));
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(result);
    }),
  );
}
