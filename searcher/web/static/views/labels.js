// The view in which the user confirms or corrects suggested labels, one after another.
// It also suggests the values of another field, which can only be downloaded.

import { addressOf, go, refresh } from "../address.js";
import { button, counted, empty, html, percent, quiet, titled } from "../dom.js";
import { info } from "../info.js";
import { notify, offerUndo, reporting } from "../notice.js";
import { cardItem, cardsOf } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { LabelForm, saveLabels } from "../parts/labelling.js";
import { startOf } from "../parts/paging.js";
import { importButton } from "../parts/sheets.js";
import { qualityPanel, reasons, shownNeighbours } from "../parts/votes.js";
import { reveal } from "../position.js";
import { change, changesMade, fetchWhole, look, withQuery } from "../server.js";

const [PAGE, SHOWN_CHOICES, MIN_CHOICE, DEFAULT_PERCENT] = [20, 3, 0.05, 90];

let isStepping = false; // the user has turned the page by key, and goes on in its first box

export async function labelsView(state) {
  const [start, field] = [startOf(state), state.field || null];
  const [{ total, rows }, fields] = await Promise.all([
    look(withQuery("api/v1/labels/proposals", { start, count: PAGE, field })),
    look("api/v1/labels/fields"),
  ]);
  const [hasVotes, canEdit] = [Boolean(rows[0]?.vote), !info.read_only && !field];
  const [cards, quality] = await Promise.all([
    cardsOf(rows.flatMap(({ vote }) => shownNeighbours(vote).map(({ id }) => id))),
    hasVotes && qualityPanel(field).catch((error) => empty(error.message)),
  ]);
  const list = new Worklist(state, rows, total, canEdit);
  return titled("Labels",
    [
      canEdit && button("Undo the last change", reporting(undo), { class: "small" }),
      (field || Object.keys(info.labels).length > 0) && downloads(field ?? "labels", () => tableRows(field)),
      canEdit && importButton(),
    ],
    fields.length > 0 && html("div", { class: "row kinds" }, quiet("Suggest"), [null, ...fields].map((own) =>
      html("a", { href: addressOf({ view: "labels", field: own }), "aria-current": own === field && "true" }, own ?? "label"))),
    quality,
    hasVotes && canEdit && acceptForm(),
    !total ? empty(`Every document has a ${field ?? "label"}. New ones without one will get a suggestion here.`) : html("p", { class: "quiet" },
      list.count,
      !hasVotes && "Label a few of each kind, or use the map's groups, and the rest get suggestions. ",
      canEdit && "Enter confirms one, and goes to the next.",
      field && "A field belongs to its table, so these suggestions are not stored: download them.",
    ),
    html("ul", { class: "cards", id: "proposals" }, rows.map(({ card, vote }, at) => cardItem(card, vote && reasons(vote, cards), list.editor(at)))),
    list.footer(),
  );
}

/** One page of forms, through which Enter steps. */
class Worklist {
  constructor(state, rows, total, canEdit) {
    Object.assign(this, { state, rows, total, start: startOf(state), count: html("span") });
    const options = { onEnter: (form) => this.confirm(form), onSaved: () => this.showCount() };
    this.forms = canEdit ? rows.map(({ card, vote }) => new LabelForm(card, vote?.label ?? card.label, "Confirm", options)) : [];
    this.forms[0]?.box.toggleAttribute("autofocus", isStepping);
    isStepping = false;
    this.isLast = this.start + rows.length >= total;
    this.onward = button(this.isLast ? "See what is left" : "Next →", reporting((event) => this.turnPage(!event.detail)));
    this.showCount();
  }

  /** How many of the page's documents have a label now, and so have left the list. */
  get done() {
    return this.forms.filter((form) => form.stored).length;
  }

  showCount() {
    this.count.textContent = `${counted(this.total - this.done, "document")} without a ${this.state.field ?? "confirmed label"}. `;
  }

  confirm(form) {
    reveal(this.forms[this.forms.indexOf(form) + 1]?.box ?? this.onward);
    return form.typed || form.stored ? form.save() : form.say("Passed over.");
  }

  confirmAll() {
    const waiting = this.forms.filter((form) => form.typed && !form.stored);
    return waiting.length ? saveLabels(waiting) : notify("Nothing on this page is left to confirm.");
  }

  async turnPage(isByKey) {
    await changesMade();
    isStepping = isByKey;
    go({ ...this.state, start: this.isLast ? 0 : this.start + this.rows.length - this.done }, { isNew: true });
  }

  /** Returns a row's form, and a button for each of its other likely labels. */
  editor(at) {
    const [form, { vote }] = [this.forms[at], this.rows[at]];
    const others = vote?.probabilities.filter(({ label, probability }) => label !== vote.label && probability >= MIN_CHOICE) ?? [];
    return form && html("div", { class: "line" }, form.element, html("span", { class: "actions" }, others.slice(0, SHOWN_CHOICES).map(({ label, probability }) =>
      button([label, quiet(` ${percent(probability)}`)], reporting(() => {
        form.box.value = label;
        return form.save();
      }), { class: "small choice", title: "Give it this label instead" }))));
  }

  footer() {
    return html("div", { class: "row" },
      this.start > 0 && button("← From the start", () => go({ ...this.state, start: null })),
      this.forms.length > 0 && button("Confirm all on this page", reporting(() => this.confirmAll())),
      (this.forms.length > 0 || !this.isLast) && this.onward,
    );
  }
}

function acceptForm() {
  const least = html("input", { type: "number", id: "least", min: 0, max: 100, required: true, value: DEFAULT_PERCENT, "data-draft": "confidence" });
  const onsubmit = reporting(async () => {
    notify("Suggesting a label for every document…");
    await changesMade();
    const all = await look(withQuery("api/v1/suggestions", { min_confidence: least.valueAsNumber / 100 }));
    const sure = all.filter(({ label }) => label !== null);
    notify(sure.length ? "" : `No suggestion is ${least.value}% confident.`);
    const wrong = Math.round(sure.reduce((sum, { confidence }) => sum + 1 - confidence, 0));
    if (!sure.length || !confirm(`Accept ${counted(sure.length, "suggestion")} of ${all.length}, unread? By their confidence, expect about ${wrong} to be wrong.`)) return;
    const answers = await change("POST", "api/v1/labels/edits", sure.map(({ id, label }) => ({ id, label })));
    offerUndo(`Accepted ${counted(answers.filter(({ is_applied }) => is_applied).length, "suggestion")}.`, undo);
    go({ view: "labels" }, { isNew: true });
  });
  return html("form", { class: "row accept", onsubmit }, html("button", {}, "Accept all"), html("label", {}, "that are at least ", least, " % confident"));
}

async function undo() {
  notify(`Took back ${counted((await change("DELETE", "api/v1/labels/latest")).length, "label")}.`);
  refresh();
}

/** Returns the suggestions, and then the labels that were decided in the index. */
async function tableRows(field) {
  const fetched = async (path) => (await fetchWhole(withQuery(`api/v1/${path}`, { field }))).json();
  await changesMade();
  const [suggested, given] = await Promise.all([fetched("suggestions"), field ? [] : fetched("labels")]);
  return [...suggested, ...given.filter(({ label, origin }) => label && origin !== "suggested").map(({ id, label }) => ({ id, label }))];
}
