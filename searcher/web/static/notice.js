// Fills the bars that say how an action went. A notice goes with the next action, but a warning
// that something was not saved stays, in every view, until it is saved or dismissed.

import { button, html } from "./dom.js";

const [notice, warnings] = ["notice", "unsaved"].map((id) => document.getElementById(id));
const unsaved = new Map();

export function notify(...content) {
  notice.className = "";
  notice.replaceChildren(...content);
}

/** Wraps an event handler so that it clears the last notice, ignores a double click, and shows a failure. */
export const reporting = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  if (event?.detail > 1) return;
  notify();
  try {
    await action(event);
  } catch (error) {
    if (error.name === "AbortError") return;
    notify(error.message);
    notice.className = "error";
  }
};

/** Says what was done, with a button that takes it back. */
export const offerUndo = (done, undo) => notify(`${done} `, button("Undo", reporting(undo), { class: "small" }));

/** Warns that something was not saved. `key` names it, and `retry` tries again. */
export function warnUnsaved(key, what, cause, retry) {
  unsaved.set(key, { what, cause, retry });
  showUnsaved();
}

export function dismissUnsaved(...keys) {
  for (const key of keys) unsaved.delete(key);
  showUnsaved();
}

/** Runs an action that saves a decision, and returns whether it worked. A later one with the same key replaces it. */
export async function saveDecision(key, what, save) {
  try {
    await save();
  } catch (error) {
    warnUnsaved(key, what, error.message, () => saveDecision(key, what, save));
    return false;
  }
  dismissUnsaved(key);
  return true;
}

function showUnsaved() {
  const all = [...unsaved.values()];
  if (!all.length) return warnings.replaceChildren();
  const { what, cause } = all.at(-1);
  warnings.replaceChildren(html("div", { class: "row" },
    `Not saved: ${what}${all.length > 1 ? `, and ${all.length - 1} more` : ""}. ${cause}`,
    button("Try again", reporting(() => Promise.all(all.map(({ retry }) => retry()))), { class: "small" }),
    button("Dismiss", () => dismissUnsaved(...unsaved.keys()), { class: "small" }),
  ));
}

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
