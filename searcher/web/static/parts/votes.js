// Shows why a label was suggested, and how good the suggestions are.

import { html, nameOf, percent, quiet } from "../dom.js";
import { look, withQuery } from "../server.js";
import { cardLink } from "./cards.js";

const [SHOWN_WORDS, SHOWN_NEIGHBOURS] = [6, 3];

export const shownNeighbours = (vote) => vote?.neighbors.slice(0, SHOWN_NEIGHBOURS) ?? [];

export const wordsOf = ({ words }) => words.length > 0 && [", by the words ", words.slice(0, SHOWN_WORDS).map((word, at) => [at > 0 && ", ", html("mark", {}, word)])];

/** Returns a suggestion with its words, and the labelled documents that are most like it. `cards` has their cards. */
export const reasons = (vote, cards) => html("div", { class: "quiet reasons" },
  html("p", {}, vote.label === null
    ? `No suggestion (${vote.reason}).`
    : ["Suggested: ", html("b", {}, vote.label), `, ${percent(vote.confidence)} confident`, wordsOf(vote)]),
  shownNeighbours(vote).length > 0 && html("details", {}, html("summary", {}, "The most similar documents"),
    html("ul", { class: "plain" }, shownNeighbours(vote).map(({ id, label }) =>
      html("li", {}, cardLink({ id, label, title: nameOf(cards.get(id) ?? { id }) }, undefined, null))))),
);

/** Returns how often the suggestions are right, when tested on the documents that have a label. */
export async function qualityPanel(field) {
  const { summary, is_guessing, labels } = await look(withQuery("api/v1/labels/quality", { field }));
  const row = (tag, ...cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "card quality" },
    html("p", { class: is_guessing && "error" }, summary),
    html("details", {}, html("summary", {}, "Label by label"),
      html("table", {},
        row("th", "Label", "Size", "Found", "Right", "Taken for"),
        labels.map(({ label, documents, tested, right, predicted, mistaken_for }) =>
          row("td", label, documents, tested ? percent(right / tested) : "", predicted ? percent(right / predicted) : "", mistaken_for)),
      ),
      html("p", {}, quiet("Found: how many of its documents got the label. Right: how many of those that got it had it.")),
    ),
  );
}
