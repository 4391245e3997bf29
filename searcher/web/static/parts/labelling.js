// Builds the form that sets a document's label. It says what the index holds, not what was sent.

import { counted, html, nameOf } from "../dom.js";
import { forgetDraft } from "../drafts.js";
import { dismissUnsaved, notify, reporting, saveDecision } from "../notice.js";
import { change } from "../server.js";

export class LabelForm {
  /** `shown` fills the box. `onEnter` runs when the form is sent, and `onSaved` when the index has answered. */
  constructor(card, shown, action, { onEnter = () => this.save(), onSaved = () => {} } = {}) {
    Object.assign(this, { card, onSaved, stored: card.suggested ? null : card.label });
    this.box = html("input", {
      list: "known-labels", "aria-label": "Label", placeholder: "Label", autocomplete: "off", value: shown, "data-draft": `label ${card.id}`,
    });
    this.status = html("span", { role: "status" });
    this.element = html("form",
      { class: "row labelling", "data-id": card.id, onsubmit: reporting(() => onEnter(this)), oninput: () => this.say("") },
      this.box, html("button", {}, action), this.status);
  }

  get typed() {
    return this.box.value.trim() || null;
  }

  say(text, kind = "") {
    Object.assign(this.status, { textContent: text, className: kind });
  }

  save() {
    return this.typed || this.card.label || this.stored ? saveLabels([this]) : this.say("Type a label first.");
  }

  /** Shows the index's answer to the label that was sent. */
  settle(sent, { label, is_applied }) {
    this.stored = label;
    if (!is_applied) {
      this.say(`Not saved: someone has ${label ? `labelled it “${label}”` : "cleared its label"} meanwhile. Send yours again to replace that.`, "error");
    } else if (this.typed === sent) {
      forgetDraft(this.box);
      this.box.value = label ?? "";
      this.say(label ? "✓ Saved" : "✓ Label removed", "saved");
    }
    this.onSaved(this);
  }
}

/** Stores what these forms hold, as one change. A label that someone else has set meanwhile stays. */
export async function saveLabels(forms) {
  const typed = forms.map((form) => form.typed);
  const key = (form) => `label ${form.card.id}`;
  const what = forms.length > 1 ? counted(forms.length, "label") : `the label of “${nameOf(forms[0].card)}”`;
  const isSaved = await saveDecision(forms.map(key).join(), what, async () => {
    // The body is built when its turn comes, so that it expects what this form's last change stored.
    const body = () => forms.map((form, at) => ({ id: form.card.id, label: typed[at], expected: form.stored }));
    const answers = await change("POST", "api/v1/labels/edits", body);
    forms.forEach((form, at) => form.settle(typed[at], answers[at]));
    dismissUnsaved(...forms.map(key));
    const kept = answers.filter(({ is_applied }) => !is_applied).length;
    if (kept) notify(`${counted(kept, "document")} had been labelled elsewhere meanwhile, and kept that label.`);
  });
  if (!isSaved) for (const form of forms) form.say("Not saved.", "error");
}
