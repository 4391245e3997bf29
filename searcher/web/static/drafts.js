// Keeps what was typed but not yet sent, through redrawing, Back and a reload.
// A field takes part by naming what it edits in its `data-draft` attribute.

const MAX_STORED = 100_000; // characters; a longer draft lasts only until the page is reloaded
const drafts = new Map(JSON.parse(sessionStorage.drafts ?? "[]"));

export const forgetDraft = (field) => drafts.delete(field.dataset.draft);

export function restoreDrafts(view) {
  for (const field of view.querySelectorAll("[data-draft]")) {
    if (!drafts.has(field.dataset.draft)) continue;
    field.value = drafts.get(field.dataset.draft);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

addEventListener("input", ({ target }) => target.dataset.draft && drafts.set(target.dataset.draft, target.value));
addEventListener("pagehide", () => (sessionStorage.drafts = JSON.stringify([...drafts].filter(([, text]) => text.length <= MAX_STORED))));
