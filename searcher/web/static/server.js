// Sends requests to the server. A view's requests are cancelled when the user leaves it.
// Changes are made in order, however long they must wait.

const SLOW_MS = 400;
const saving = document.getElementById("saving");
let view = new AbortController();
let changes = Promise.resolve();
let pending = 0;

export const capitalised = (text) => text.replace(/^[a-z](?=[a-z]*[ :])/, (first) => first.toUpperCase());

/** Whether a remedy names a flag or a command, and so is of no use on this page. */
const isForCommandLine = (remedy) => remedy.includes("--") || remedy.includes("searcher ");

export class Refusal extends Error {
  constructor({ cause, remedy }, status = 0, retryAfter = null) {
    super(capitalised(remedy && !isForCommandLine(remedy) ? `${cause}. ${remedy}` : `${cause}.`));
    Object.assign(this, { status, retryAfter });
  }
}

/** Returns the path with a query string. Parameters that are null or undefined are left out. */
export const withQuery = (path, parameters) =>
  `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null))}`;

async function send(method, path, body, signal) {
  const isFile = body instanceof Blob;
  const headers = {};
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  if (localStorage.token) headers.Authorization = `Bearer ${localStorage.token}`;
  const response = await fetch(path, { method, headers, signal, body: isFile ? body : JSON.stringify(body) }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is searcher serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    dispatchEvent(new Event("locked"));
    throw new Refusal({ cause: "The server needs its token" }, 401);
  }
  const problem = await response.json().catch(() => ({ cause: "The server failed", remedy: "See its output" }));
  throw new Refusal(problem, response.status, response.headers.get("Retry-After"));
}

/** Cancels the last view's requests, and returns the abort signal of the next view. */
export function leaveView() {
  view.abort();
  view = new AbortController();
  return view.signal;
}

/** Returns the response to a request that only reads. Leaving the view cancels it. */
export const ask = (path, body) => send(body ? "POST" : "GET", path, body, view.signal);

export const look = async (path, body) => (await ask(path, body)).json();

/** Returns a response as `ask` does, but goes on when the user leaves the view. */
export const fetchWhole = (path, body) => send(body ? "POST" : "GET", path, body);

/** Sends a change once the earlier ones are made. `body` may be a function, which is called then. */
export function change(method, path, body) {
  pending += 1;
  const sign = setTimeout(() => (saving.textContent ||= "Saving…"), SLOW_MS);
  const made = changes.then(() => untilAccepted(method, path, typeof body === "function" ? body() : body)).finally(() => {
    clearTimeout(sign);
    if (--pending) return;
    saving.textContent = "";
    dispatchEvent(new Event("changed"));
  });
  // The pause lets the caller take in the answer before the next body is built.
  changes = made.catch(() => {}).then(() => new Promise((resume) => setTimeout(resume)));
  return made;
}

/** Waits until every change that was sent so far has been answered. */
export const changesMade = () => changes;

async function untilAccepted(method, path, body) {
  for (;;) {
    try {
      return await (await send(method, path, body)).json();
    } catch (error) {
      if (!error.retryAfter) throw error;
      saving.textContent = "The index is being updated. Keep this tab open, and your change is saved when that ends.";
      await new Promise((resume) => setTimeout(resume, 1000 * error.retryAfter));
    }
  }
}

addEventListener("beforeunload", (event) => pending && event.preventDefault());
