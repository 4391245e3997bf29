// The view in which the user confirms or corrects suggested labels, one after another.

import { go, refresh } from "../address.js";
import { button, counted, empty, html, percent, quiet, titled } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { cardItem } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { knownLabels, labelForm, saveLabels } from "../parts/labelling.js";
import { startOf } from "../parts/paging.js";
import { change, fetchWhole, look, withQuery } from "../server.js";

const PAGE = 20;

export async function labelsView(state) {
  const start = startOf(state);
  const { total, rows } = await look(withQuery("api/v1/labels/proposals", { start, count: PAGE }));
  const focusNext = (form) => forms[forms.indexOf(form) + 1]?.label.select();
  const forms = info.read_only ? [] : rows.map(({ card, vote }) => labelForm(card.id, vote?.label ?? card.label, "Confirm", focusNext));
  const filled = (isSaved) => forms.filter((form) => form.label.value.trim() && form.classList.contains("saved") === isSaved);
  const undo = reporting(async () => {
    notify(`Took back ${counted((await change("DELETE", "api/v1/labels/latest")).length, "label")}.`);
    refresh();
  });
  const next = () => {
    scrollTo(0, 0);
    go({ ...state, start: start + rows.length - filled(true).length }); // the saved ones have left the list
  };
  const everySuggestion = async () => (await fetchWhole("api/v1/suggestions")).json();
  return titled("Labels",
    [!info.read_only && button("Undo the last change", undo, { class: "small" }), rows[0]?.vote && downloads("suggestions", everySuggestion)],
    !total ? empty("Every document has a label. New ones without a label will get a suggestion here.") : html("p", { class: "quiet" },
      `${counted(total, "document")} without a confirmed label. `,
      rows[0] && !rows[0].vote && "Label a few of each kind, or use the map's groups, and the rest get suggestions. ",
      !info.read_only && "Enter confirms one, and goes to the next.",
    ),
    html("ul", { class: "cards" }, rows.map(({ card, vote }, at) => cardItem(card, html("div", { class: "line" }, forms[at], vote && quiet(
      vote.label === null ? `No suggestion: ${vote.reason}.` : `Suggested: ${vote.label}, ${percent(vote.confidence)} confident`,
    ))))),
    html("div", { class: "row" },
      start > 0 && button("← From the start", () => go({ view: "labels" })),
      forms.length > 0 && button("Confirm all shown", reporting(() => saveLabels(filled(false)))),
      start + rows.length < total && button("Next →", next),
    ),
    knownLabels(),
  );
}
