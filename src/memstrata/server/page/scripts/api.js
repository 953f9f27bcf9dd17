// The REST API, as the local user.

export class ApiError extends Error {
  constructor(status, message) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
    this.status = status;
  }
}

/** The id of the project in view; empty for that of the folder the server was started in. */
export const viewing = { project: "" };

async function call(method, path, { query = {}, body, token = localStorage.getItem("session") }) {
  const parameters = Object.entries({ ...query, project: viewing.project }).flatMap(([name, values]) =>
    [values].flat().filter(Boolean).map((value) => [name, value]),
  );
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, {
    method,
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "the server is not answering; start it again with `memstrata ui`");
  });
  const answer = await response.json();
  if (!response.ok) throw new ApiError(response.status, answer.error.message);
  const notice = response.headers.get("X-Memstrata-Notice");
  if (notice) document.dispatchEvent(new CustomEvent("notice", { detail: notice }));
  return answer;
}

export const get = (path, query) => call("GET", `/v1/${path}`, { query });
export const post = (path, body = {}) => call("POST", `/v1/${path}`, { body });
export const patch = (path, body) => call("PATCH", `/v1/${path}`, { body });

/** Trade the link's one-time token for a session. A used link still works where it was used. */
export async function enter(token) {
  try {
    localStorage.setItem("session", (await call("POST", "/session", { token })).session);
  } catch (error) {
    if (error.status !== 401) throw error;
  }
}
