// The view in which the user confirms or corrects suggested labels, one after another.

import { go, refresh } from "../address.js";
import { button, counted, empty, html, percent, quiet, titled } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { cardItem } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { LabelForm, saveLabels } from "../parts/labelling.js";
import { startOf } from "../parts/paging.js";
import { reveal } from "../position.js";
import { change, changesMade, fetchWhole, look, withQuery } from "../server.js";

const PAGE = 20;

export async function labelsView(state) {
  const start = startOf(state);
  const { total, rows } = await look(withQuery("api/v1/labels/proposals", { start, count: PAGE }));
  const done = () => forms.filter((form) => form.stored).length;
  const count = html("span");
  const showCount = () => (count.textContent = `${counted(total - done(), "document")} without a confirmed label. `);
  const onEnter = (form) => {
    const following = forms[forms.indexOf(form) + 1]?.box;
    reveal(following ?? onward);
    following?.select();
    return form.typed || form.stored ? form.save() : form.say("Passed over.");
  };
  const forms = info.read_only ? [] : rows.map(({ card, vote }) => new LabelForm(card, vote?.label ?? card.label, "Confirm", { onEnter, onSaved: showCount }));
  const confirmAll = () => {
    const waiting = forms.filter((form) => form.typed && !form.stored);
    return waiting.length ? saveLabels(waiting) : notify("Nothing on this page is left to confirm.");
  };
  const isLast = start + rows.length >= total;
  const onward = button(isLast ? "See what is left" : "Next →", reporting(async () => {
    await changesMade();
    go({ ...state, start: isLast ? 0 : start + rows.length - done() }, { isNew: true }); // the saved ones have left the list
  }));
  showCount();
  return titled("Labels",
    [!info.read_only && button("Undo the last change", reporting(undo), { class: "small" }), Object.keys(info.labels).length > 0 && downloads("labels", tableRows)],
    !total ? empty("Every document has a label. New ones without a label will get a suggestion here.") : html("p", { class: "quiet" },
      count,
      rows[0] && !rows[0].vote && "Label a few of each kind, or use the map's groups, and the rest get suggestions. ",
      !info.read_only && "Enter confirms one, and goes to the next.",
    ),
    html("ul", { class: "cards", id: "proposals" }, rows.map(({ card, vote }, at) => cardItem(card, html("div", { class: "line" }, forms[at]?.element, vote && quiet(
      vote.label === null ? `No suggestion: ${vote.reason}.` : `Suggested: ${vote.label}, ${percent(vote.confidence)} confident`,
    ))))),
    html("div", { class: "row" },
      start > 0 && button("← From the start", () => go({ ...state, start: null })),
      forms.length > 0 && button("Confirm all on this page", reporting(confirmAll)),
      (forms.length > 0 || !isLast) && onward,
    ),
  );
}

async function undo() {
  notify(`Took back ${counted((await change("DELETE", "api/v1/labels/latest")).length, "label")}.`);
  refresh();
}

/** Returns the suggestions, and then the labels that were decided in the index. */
async function tableRows() {
  await changesMade();
  const [suggested, given] = await Promise.all(["suggestions", "labels"].map(async (path) => (await fetchWhole(`api/v1/${path}`)).json()));
  return [...suggested, ...given.filter(({ label, origin }) => label && origin !== "suggested").map(({ id, label }) => ({ id, label }))];
}
