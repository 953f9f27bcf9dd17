// The frame around the views: the links to them, and the project and stack that they show.

import { addressOf, go, place } from "./address.js";
import { get } from "./api.js";
import { fill, h, redraw } from "./dom.js";
import { currentName, here, projectName } from "./here.js";
import { Loader } from "./loader.js";
import { icon, iconButton, number, option } from "./parts.js";
import { showShortcuts } from "./shortcuts.js";

const $ = (selector) => document.querySelector(selector);
const picker = $("#project");
const links = new Map();
/** Where each view was left, by project. */
const lastPlaces = new Map();

const counts = new Loader(
  $("nav"),
  (asked) => get("status", asked),
  (status) => {
    fill(links.get("memories").lastChild, number(status.total));
    fill(links.get("inbox").lastChild, status.pending_suggestions > 0 && number(status.pending_suggestions));
  },
);

/** A view's heading, which names the project. */
export const viewTitle = (title) => h("h1", {}, title, h("span.project"));
export const heading = (title, lead) => h("header", {}, viewTitle(title), h("p", {}, lead));

export const drawCounts = () => counts.show({ project: place().project });

export function buildSidebar(views) {
  for (const [name, { title, symbol }] of Object.entries(views))
    links.set(name, h("a", {}, icon(symbol), title, h("span.count")));
  fill($("nav"), [...links.values()]);
  fill(
    $("#tools"),
    iconButton("keys", "Keyboard shortcuts", showShortcuts),
    iconButton("theme", "Switch theme", switchTheme),
  );
  picker.addEventListener("change", () => go({ project: picker.value, id: null, mark: null }));
  if (localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
}

export function drawSidebar(title) {
  const { view, project = "" } = place();
  lastPlaces.set(`${project} ${view}`, location.hash);
  for (const [name, link] of links) {
    link.ariaCurrent = name === view ? "page" : null;
    link.href = (name !== view && lastPlaces.get(`${project} ${name}`)) || addressOf({ view: name, project });
  }
  const choices = here.projects.map(({ id }) => [id, projectName(id)]);
  if (!here.own.project) choices.unshift(["", here.own.name ?? "No project"]);
  redraw(
    picker,
    choices.map(([id, label]) => [id, label, () => option(id, label)]),
  );
  picker.value = project;
  fill($("#stack"), `Stack: ${here.stack}`);
  for (const label of document.querySelectorAll("h1 .project")) fill(label, currentName());
  document.title = `${title} · ${currentName()} · memstrata`;
}

/** The address that a view's link leads to. */
export const addressOfView = (name) => links.get(name).hash;

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}
