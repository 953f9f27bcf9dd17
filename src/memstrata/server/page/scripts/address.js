// The address is the only record of where the user is: `#/VIEW/ID?project=...&q=...`.
// Views read it and change it. None keeps a copy.

import { h } from "./dom.js";

const TYPING_PAUSE = 60;

/** The view, the id of what is open, and the parameters, each of which is a string or missing. */
export function place() {
  const [, view = "memories", id, query] = location.hash.match(/^#\/(\w+)(?:\/(\w+))?\/?(?:\?(.*))?$/) ?? [];
  return { ...Object.fromEntries(new URLSearchParams(query)), view, id };
}

export function addressOf({ view, id, ...parameters }) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${view}${id ? `/${id}` : ""}${query && `?${query}`}`;
}

/** A link within the project. The view keeps its other parameters if it is the one on show. */
export function linkTo(view, changes = {}) {
  const now = place();
  return addressOf({ ...(now.view === view ? now : { project: now.project }), view, ...changes });
}

/** Change a part of the address. */
export const go = (changes, run) => visit(addressOf({ ...place(), ...changes }), run);

/** Steps of the same `run`, such as typing, share one entry in the history. */
export function visit(address, run = null) {
  if (address === location.hash) return;
  history[run && history.state === run ? "replaceState" : "pushState"](run, "", address);
  dispatchEvent(new Event("moved"));
}

/** Put the address right, with no entry in the history. */
export function correct(address) {
  history.replaceState(history.state, "", address);
  dispatchEvent(new Event("moved"));
}

/** A field whose text is the parameter `name`. Call `show()` on it when the address has changed. */
export function textParameter(tag, name, attributes) {
  let timer = null;
  function commit() {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    if (control.isConnected) go({ [name]: control.value }, name);
  }
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(commit, TYPING_PAUSE);
  }
  const control = h(tag, { ...attributes, oninput, onblur: commit });
  function show() {
    const text = place()[name] ?? "";
    if (timer === null && control.value !== text) control.value = text;
  }
  return Object.assign(control, { show, commit });
}

/** A menu for the parameter `name`. `show()` returns its value: the first, if that is unknown. */
export function choiceParameter(name, label, options) {
  const onchange = () => go({ [name]: control.selectedIndex ? control.value : "" });
  const control = h("select", { "aria-label": label, onchange }, options);
  function show() {
    control.selectedIndex = Math.max(
      0,
      [...control.options].findIndex(({ value }) => value === place()[name]),
    );
    return control.value;
  }
  return Object.assign(control, { show });
}

addEventListener("hashchange", () => dispatchEvent(new Event("moved")));
