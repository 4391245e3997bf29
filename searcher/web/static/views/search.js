// The view that takes a query and shows its hits.

import { addressOf, subjectOf } from "../address.js";
import { empty, failure, html, nameOf, percent, shortened } from "../dom.js";
import { info } from "../info.js";
import { cardActions, cardLink } from "../parts/cards.js";
import { filters, isFiltered, whereOf } from "../parts/filters.js";
import { findHits, hitList, topOf } from "../parts/hits.js";
import { queryForm } from "../parts/query.js";
import { thumbs } from "../parts/thumbs.js";
import { look, withQuery } from "../server.js";

export async function searchView(state) {
  const content = await (state.id || state.text ? results(state) : welcome())
    .catch((error) => html("div", {}, isFiltered(state) && filters(state), failure(error)));
  return html("section", { "data-title": content.dataset.title }, queryForm(state), content);
}

const welcome = async () => html("div", {},
  html("h1", {}, "Or start from a document"),
  html("ul", { class: "plain" }, (await look("api/v1/cards/sample")).map((card) => html("li", {}, cardLink(card, { id: card.id })))),
);

async function results(state) {
  const subject = subjectOf(state);
  const asked = { ...subject, where: await whereOf(state), top: topOf(state), explain: true };
  const [{ hits, isWeak, missesEveryWord, meant }, { card: query, concepts }, ratings] = await Promise.all([
    state.id ? findHits(withQuery("api/v1/related", asked)) : findHits("api/v1/search", asked),
    look("api/v1/topics", subject),
    look("api/v1/ratings/lookup", subject).then((byId) => new Map(Object.entries(byId))),
  ]);
  return html("div", { "data-title": state.id ? nameOf(query) : state.file ?? shortened(query.opening, 50) },
    state.id && html("div", { class: "subject" }, html("h1", {}, "Like ", cardLink(query)), html("p", { class: "quiet" }, query.opening)),
    meant && html("p", {}, "Did you mean ", html("a", { href: addressOf({ ...state, text: meant, top: null }) }, meant), "?"),
    !query.label && suggestion(subject),
    filters(state, concepts),
    !hits.length && empty(isFiltered(state) ? "No match passes these filters." : "No matches."),
    missesEveryWord && hits.length > 0 && empty("No document has any of these words. These hits rest on meaning alone."),
    isWeak && empty("No good match. These are the nearest."),
    hitList(state, hits, {
      opens: ({ card }) => ({ ...state, hit: card.id }),
      actions: ({ card }) => [cardActions(card), thumbs(subject, card, ratings.get(card.id))],
    }),
  );
}

/** Returns the line for the suggested label. It is filled in later, since the first vote on an index takes seconds. */
function suggestion(subject) {
  if (!Object.keys(info.labels).length) return null;
  const line = html("p", { class: "suggestion quiet" }, "Suggesting a label…");
  look("api/v1/classify", subject).then(
    ({ label, confidence, reason }) => line.replaceChildren(...(label === null
      ? [`No label can be suggested: ${reason}.`]
      : ["Suggested label:", html("span", { class: "label" }, label), ` ${percent(confidence)} confident`])),
    (error) => error.name === "AbortError" || line.replaceChildren("No label can be suggested."),
  );
  return line;
}
