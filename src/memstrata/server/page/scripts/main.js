// Starts the page, and keeps it in step with the address and with the server.

import { afterEachChange } from "./acting.js";
import { addressOf, correct, place, visit } from "./address.js";
import { UNREACHABLE, enter, get } from "./api.js";
import { fill, h } from "./dom.js";
import { here } from "./here.js";
import { expireAll } from "./loader.js";
import { memoriesView } from "./memories.js";
import { toast } from "./overlays.js";
import { empty } from "./parts.js";
import { keyIn, listenForShortcuts, showShortcuts } from "./shortcuts.js";
import { addressOfView, buildSidebar, drawCounts, drawSidebar } from "./sidebar.js";

const POLL_MILLISECONDS = 2000;
const $ = (selector) => document.querySelector(selector);
const VIEWS = {
  memories: { title: "Memories", symbol: "layers", ...memoriesView() },
  inbox: { title: "Inbox", symbol: "inbox" },
  agent: { title: "Agent’s view", symbol: "eye" },
  health: { title: "Health", symbol: "pulse" },
  conversations: { title: "Conversations", symbol: "talk" },
  learned: { title: "Learned", symbol: "spark" },
};
let current = null;
let isSignedIn = false;
let isPolling = false;

/** Draw what the address names. */
async function show() {
  const token = location.hash.match(/^#token=([\w-]+)/)?.[1];
  if (token) return signIn(token);
  sessionStorage.setItem("address", location.hash);
  const { view, project = "" } = place();
  if (!Object.hasOwn(VIEWS, view)) return correct(addressOf({ view: "memories", project }));
  if (!isSignedIn || project !== (here.project ?? "")) return locate();
  if (!VIEWS[view].root) return loadOtherViews().then(show);
  if (current !== VIEWS[view]) mount(VIEWS[view]);
  drawSidebar(current.title);
  await current.show();
  loadOtherViews();
  // Counting reads the whole stack, so nothing waits for it.
  drawCounts();
}

async function loadOtherViews() {
  const { views } = await import("./other_views.js");
  for (const [name, view] of Object.entries(views)) Object.assign(VIEWS[name], view);
}

/** A new link in the same tab leads back to where the user was. */
async function signIn(token) {
  history.replaceState(null, "", sessionStorage.getItem("address") || "#/memories");
  await enter(token);
  return locate();
}

/** Ask the server about the project in the address, and draw everything again if anything is new. */
async function locate(evenIfSame = false) {
  const { project } = place();
  const found = await get("here", { of: project, project: null });
  $("#outage").hidden = true;
  if (place().project !== project || location.hash.startsWith("#token=")) return;
  const isSame = Object.keys(found).every((name) => JSON.stringify(found[name]) === JSON.stringify(here[name]));
  if (!evenIfSame && isSignedIn && isSame && (project || null) === found.project) return;
  Object.assign(here, found);
  if (project && project !== found.project)
    toast("This stack has no such project. It may have been merged into another.", true);
  history.replaceState(history.state, "", addressOf({ ...place(), project: found.project }));
  isSignedIn = true;
  expireAll();
  return show();
}

const refresh = () => locate(true);

/** A node forgets how far it was scrolled when it leaves the page. */
function mount(view) {
  current?.leave?.();
  if (current) current.offsets = [...$("main").querySelectorAll(".scrolls")].map((node) => [node, node.scrollTop]);
  current = view;
  $("#sidebar").hidden = false;
  fill($("main"), view.root);
  for (const [node, offset] of view.offsets ?? []) node.scrollTop = offset;
  if (view.root.matches("[tabindex]")) view.root.focus({ preventScroll: true });
  expireAll();
}

async function poll() {
  if (isPolling || document.hidden) return;
  isPolling = true;
  try {
    await locate(!$("#outage").hidden);
  } finally {
    isPolling = false;
  }
}

function lockOut() {
  if ($("#sidebar").hidden && $("main").firstChild) return;
  current = null;
  isSignedIn = false;
  $("#sidebar").hidden = $("#outage").hidden = true;
  const advice = [
    "A link works once. Press Enter where ",
    h("code", {}, "memstrata ui"),
    " is running for a new one, or start it again.",
  ];
  fill($("main"), empty("lock", "This page needs a new link", advice));
}

function onFailure(event) {
  const { status, message } = event.reason;
  if (status === 401) lockOut();
  else if (status === UNREACHABLE) $("#outage").hidden = false;
  else toast(message, true);
  // Only a fault in the code belongs in the console.
  if (status < 500) event.preventDefault();
}

function shortcut(key) {
  if (!current) return;
  const name = Object.keys(VIEWS)[Number(key) - 1];
  if (name) return () => name === place().view || visit(addressOfView(name));
  // The address may name a view that is still being fetched.
  if (VIEWS[place().view] !== current) return;
  if (key === "?") return showShortcuts;
  if (key !== "/") return current.shortcut?.(key) ?? keyIn($("#toasts"), key);
  return () => {
    if (current !== VIEWS.memories) visit(addressOfView("memories"));
    VIEWS.memories.focusSearch();
  };
}

buildSidebar(VIEWS);
afterEachChange(refresh);
listenForShortcuts(shortcut);
addEventListener("unhandledrejection", onFailure);
addEventListener("moved", show);
// Being used or given to an agent is no write, so only a return to the tab shows it.
addEventListener("focus", () => current && refresh());
document.addEventListener("visibilitychange", poll);
setInterval(poll, POLL_MILLISECONDS);
show();
