// Builds the form that sets a document's label.

import { html } from "../dom.js";
import { info } from "../info.js";
import { reporting } from "../notice.js";
import { change } from "../server.js";

export const knownLabels = () => html("datalist", { id: "known-labels" }, Object.keys(info.labels).map((value) => html("option", { value })));

/** Stores what these forms hold, as one change. */
export async function saveLabels(forms) {
  const given = forms.map((form) => ({ id: form.dataset.id, label: form.label.value.trim() || null }));
  await change("POST", "api/v1/labels", given);
  for (const form of forms) form.classList.add("saved");
}

export function labelForm(id, label, action, then = () => {}) {
  const onsubmit = reporting(() => Promise.all([saveLabels([form]), then(form)]));
  const form = html("form", { class: "row labelling", "data-id": id, onsubmit, oninput: () => form.classList.remove("saved") },
    html("input", { name: "label", list: "known-labels", "aria-label": "Label", placeholder: "Label", autocomplete: "off", value: label }),
    html("button", {}, action),
    html("span", { class: "done" }, "✓ Saved"),
  );
  return form;
}
