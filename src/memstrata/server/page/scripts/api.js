// The REST API, as the local user.

import { place } from "./address.js";

const MOST_AT_ONCE = 1000;
export const UNREACHABLE = 0;

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The server's messages are written for programmers, and some name a field or a revision. */
export function inPlainWords({ code, message }) {
  if (/ is at revision \d+, not /.test(message)) return "It was changed elsewhere just now. Look at it again first.";
  if (/^no memory has the id/.test(message)) return "It has been forgotten.";
  if (/ is protected; /.test(message)) return "It is protected. Unprotect it first.";
  if (/ is archived; /.test(message)) return "It is archived. Restore it first.";
  const key = message.match(/the key (.+) is taken by/)?.[1];
  if (key) return `Another memory now has its key, ${key}. Archive that one first.`;
  const field = message.match(/^(?:\w+\.)*?([a-z_]+)(?:\.\d+)?: [A-Z]/)?.[1].replace("content", "text");
  if (field)
    return code === "too_large" ? `There are too many ${field}.` : `The ${field} cannot be empty or out of range.`;
  const plain = message
    .replace(/^conflict: /, "")
    .replace(/^[0-9a-f]{8,} /, "it ")
    .replace("the content", "the text")
    .replaceAll("`", "");
  return `${plain.charAt(0).toUpperCase()}${plain.slice(1).replace(/\.?$/, ".")}`;
}

async function call(method, path, query, body, token = localStorage.getItem("session")) {
  const parameters = Object.entries({ project: place().project, ...query }).filter(([, value]) => value || value === 0);
  let response, text;
  try {
    response = await fetch(`${path}?${new URLSearchParams(parameters)}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    text = await response.text();
  } catch {
    throw new ApiError(UNREACHABLE, "The server is not answering.");
  }
  if (response.status === 500) throw new ApiError(500, "The server failed. Its terminal shows the cause.");
  if (!response.ok) throw new ApiError(response.status, inPlainWords(JSON.parse(text).error));
  const notice = response.headers.get("X-Memstrata-Notice");
  if (notice) dispatchEvent(new CustomEvent("notice", { detail: notice }));
  return text && JSON.parse(text);
}

export const get = (path, query) => call("GET", `/v1/${path}`, query);
export const post = (path, body = {}, query = {}) => call("POST", `/v1/${path}`, query, body);
export const put = (path, body, query) => call("PUT", `/v1/${path}`, query, body);
export const patch = (path, body) => call("PATCH", `/v1/${path}`, {}, body);
export const remove = (path, query) => call("DELETE", `/v1/${path}`, query);

/** For `catch`: null in place of what is not there. */
export const orNull = (error) => (error.status === 404 ? null : Promise.reject(error));

/** The first `count` items of a list, and whether more follow. */
export async function firstOf(path, query, count) {
  const items = [];
  let cursor;
  do {
    const page = await get(path, { ...query, cursor, limit: Math.min(MOST_AT_ONCE, count - items.length) });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor && items.length < count);
  return { items, hasMore: Boolean(cursor) };
}

/** Post `bodyFor(batch)` for as many batches as the items take, and join the replies. */
export async function postInBatches(path, items, bodyFor) {
  const replies = [];
  for (let at = 0; at < items.length; at += MOST_AT_ONCE)
    replies.push(await post(path, bodyFor(items.slice(at, at + MOST_AT_ONCE))));
  return replies.flat();
}

/** Trade the link's one-time token for a session. A used link still works where it was used. */
export async function enter(token) {
  try {
    localStorage.setItem("session", (await call("POST", "/session", {}, null, token)).session);
  } catch (error) {
    if (error.status !== 401) throw error;
  }
}
