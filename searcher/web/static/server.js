// Requests to the server. A view's end with it; changes are made in order, however long they wait.

const SLOW_MS = 400;
const saving = document.getElementById("saving");
let view = new AbortController();
let changes = Promise.resolve();
let pending = 0;

export class Refusal extends Error {
  constructor(message, status = 0, retryAfter = null) {
    super(inPageWords(message));
    Object.assign(this, { status, retryAfter });
  }
}

/** The engine's messages also serve the command line. Their advice about it is of no use here. */
export function inPageWords(message) {
  const [cause, ...remedies] = message.split(/(?<=\.) (?=[A-Z])/);
  const kept = [cause, ...remedies.filter((remedy) => !/[ `]--[a-z]|searcher (export|judge|label|concepts|info|train|kb|index FOLDER)/.test(remedy))];
  return kept.join(" ").replace(/^[a-z](?=[a-z]*[ :])/, (first) => first.toUpperCase());
}

async function send(method, path, body, signal) {
  const isFile = body instanceof Blob;
  const headers = {};
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  if (localStorage.token) headers.Authorization = `Bearer ${localStorage.token}`;
  const response = await fetch(path, { method, headers, signal, body: isFile ? body : JSON.stringify(body) }).catch(() => {
    signal?.throwIfAborted();
    throw new Refusal("The server does not answer. Is searcher serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    dispatchEvent(new Event("locked"));
    throw new Refusal("The server needs its token.", 401);
  }
  const { detail } = await response.json().catch(() => ({ detail: "The server failed. See its output" }));
  throw new Refusal(detail, response.status, response.headers.get("Retry-After"));
}

/** Cancels what the last view asked for. Returns the signal of the next. */
export function leaveView() {
  view.abort();
  view = new AbortController();
  return view.signal;
}

export const look = async (path, body) => (await send(body ? "POST" : "GET", path, body, view.signal)).json();

/** For a download, which goes on when the view is left. */
export const fetchWhole = (path, body) => send(body ? "POST" : "GET", path, body);

export function change(method, path, body) {
  pending += 1;
  const sign = setTimeout(() => (saving.textContent ||= "Saving…"), SLOW_MS);
  const made = changes.then(() => untilAccepted(method, path, body)).finally(() => {
    clearTimeout(sign);
    if (!--pending) saving.textContent = "";
  });
  changes = made.catch(() => {});
  return made;
}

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
