// Starts the page: the session, the sidebar, and which view the address names.

import { enter, get, viewing } from "./api.js";
import { fill, h, newest } from "./dom.js";
import { healthView } from "./health.js";
import { inboxView } from "./inbox.js";
import { memoriesView } from "./memories.js";
import { toast } from "./overlays.js";
import { empty, icon, iconButton, number, option } from "./parts.js";
import { previewView } from "./preview.js";
import { listenForShortcuts, showShortcuts } from "./shortcuts.js";

const $ = (selector) => document.querySelector(selector);
const picker = $("#project");
const VIEWS = {
  memories: { title: "Memories", symbol: "layers", ...memoriesView() },
  inbox: { title: "Inbox", symbol: "inbox", ...inboxView() },
  agent: { title: "Agent’s view", symbol: "eye", ...previewView() },
  health: { title: "Health", symbol: "pulse", ...healthView() },
};
let current = null;

function route() {
  const [, name, id] = location.hash.match(/^#\/(\w+)(?:\/([0-9a-f]+))?/) ?? [];
  const view = Object.hasOwn(VIEWS, name) ? VIEWS[name] : VIEWS.memories;
  if (view !== current) {
    current = view;
    document.title = `${view.title} · memstrata`;
    for (const one of Object.values(VIEWS)) one.link.ariaCurrent = one === view ? "page" : null;
    fill($("main"), view.root);
    view.reload();
  }
  view.show?.(id);
}

function visit(name) {
  history.pushState(null, "", `#/${name}`);
  route();
}

function shortcut(key) {
  const name = Object.keys(VIEWS)[Number(key) - 1];
  if (name) return () => visit(name);
  if (key === "?") return showShortcuts;
  if (key !== "/") return current?.shortcut?.(key);
  return () => {
    if (current !== VIEWS.memories) visit("memories");
    current.focusSearch();
  };
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

const drawCounts = newest(() => get("status"), showCounts);

function showCounts(status) {
  VIEWS.memories.count.textContent = number(status.total);
  VIEWS.inbox.count.textContent = status.pending_suggestions ? number(status.pending_suggestions) : "";
  fill($("#stack"), `Stack: ${status.stack}`);
}

function drawSidebar(projects) {
  for (const [name, view] of Object.entries(VIEWS)) {
    view.count = h("span.count");
    view.link = h("a", { href: `#/${name}` }, icon(view.symbol), view.title, view.count);
  }
  fill($("nav"), Object.values(VIEWS).map((view) => view.link));
  const here = projects.find((project) => project.current);
  const label = ({ id, name }) => (projects.some((other) => other.name === name && other.id !== id) ? `${name} (${id})` : name);
  fill(
    picker,
    option("", here ? label(here) : "This folder"),
    projects.filter((project) => project !== here).map((project) => option(project.id, label(project))),
  );
  fill($("#tools"), iconButton("keys", "Keyboard shortcuts", showShortcuts), iconButton("theme", "Switch theme", switchTheme));
  $("#sidebar").hidden = false;
}

function lockOut() {
  current = null;
  $("#sidebar").hidden = true;
  const advice = ["A link works once. Press Enter where ", h("code", {}, "memstrata ui"), " is running for a new one, or start it again."];
  fill($("main"), empty("lock", "This page needs a new link", advice));
}

async function start() {
  const token = location.hash.match(/^#token=([\w-]+)/)?.[1];
  if (token) {
    history.replaceState(null, "", "#/memories");
    await enter(token);
  }
  drawSidebar(await get("projects"));
  route();
  await drawCounts();
}

function refresh(outcomes = new Map()) {
  current?.changed(outcomes);
  return drawCounts();
}

if (localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
addEventListener("unhandledrejection", ({ reason }) => (reason.status === 401 ? lockOut() : toast(reason.message, { failed: true })));
addEventListener("hashchange", () => (current && !location.hash.startsWith("#token=") ? route() : start()));
document.addEventListener("changed", (event) => refresh(event.detail));
addEventListener("focus", () => current && drawCounts());
picker.addEventListener("change", () => {
  viewing.project = picker.value;
  return refresh();
});
listenForShortcuts(shortcut);
start();
