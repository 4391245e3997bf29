// The view that takes a query and shows its hits.

import { addressOf, current, go, subjectOf } from "../address.js";
import { button, empty, failure, html, nameOf, percent, shortened } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { cardActions, cardLink, cardsOf } from "../parts/cards.js";
import { filters, isFiltered, kindChips, whereOf } from "../parts/filters.js";
import { findHits, hitList, topOf } from "../parts/hits.js";
import { findPassages, passageList } from "../parts/passages.js";
import { queryForm } from "../parts/query.js";
import { thumbs } from "../parts/thumbs.js";
import { wordsOf } from "../parts/votes.js";
import { look, withQuery } from "../server.js";

const KINDS = new Map([["", "Documents"], ["passages", "Passages"]]);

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
  const inPassages = state.kind === "passages" && !state.id;
  const [{ hits, ...verdicts }, { card: query, concepts }, ratings] = await Promise.all([
    inPassages ? findPassages(asked) : state.id ? findHits(withQuery("api/v1/related", asked)) : findHits("api/v1/search", asked),
    look("api/v1/topics", subject),
    look("api/v1/ratings/lookup", subject).then((byId) => new Map(Object.entries(byId))),
  ]);
  const thumbsOf = (card) => thumbs(subject, card, ratings.get(card.id), offerRanking);
  const listed = new Set(hits.map((each) => each.card?.id));
  const pushedOut = inPassages ? [] : [...(await cardsOf([...ratings.keys()].filter((id) => ratings.get(id) < 0.5 && !listed.has(id)))).values()];
  return html("div", { "data-title": state.id ? nameOf(query) : state.file ?? shortened(query.opening, 50) },
    state.id && html("div", { class: "subject" }, html("h1", {}, "Like ", cardLink(query)), html("p", { class: "quiet" }, query.opening)),
    rewordings(state, verdicts),
    !query.label && suggestion(subject),
    filters(state, concepts),
    !state.id && kindChips({ ...state, kind: inPassages ? "passages" : "" }, KINDS),
    !hits.length && empty(isFiltered(state) ? "No match passes these filters." : "No matches."),
    verdicts.missesEveryWord && !verdicts.searchedAs && hits.length > 0 && empty("No document has any of these words. These hits rest on meaning alone."),
    verdicts.isWeak && empty("No good match. These are the nearest."),
    inPassages ? passageList(state, hits) : hitList(state, hits, {
      opens: ({ hit }) => ({ ...state, hit: hit.id, as: verdicts.searchedAs, matched: hit.matched }),
      actions: ({ card }) => [cardActions(card), thumbsOf(card)],
    }),
    pushedOut.length > 0 && [
      html("h2", {}, "Rated as not alike"),
      html("ul", { class: "plain", id: "unlike" }, pushedOut.map((card) => html("li", { class: "line" }, html("span", {}, cardLink(card)), html("span", { class: "actions" }, thumbsOf(card))))),
    ],
  );
}

// The list stays as it is while its hits are being rated.
const offerRanking = () => notify("Saved. ", button("Rank again by your ratings", reporting(async () => go(await current(), { isNew: true })), { class: "small" }));

/** Returns the lines that say how else the query was, or could be, understood. */
function rewordings(state, { meant, searchedAs, suggestedFilter }) {
  const link = (text, changed) => html("a", { href: addressOf({ ...state, top: null, ...changed }) }, text);
  return [
    searchedAs
      ? html("p", {}, "Showing results for ", html("b", {}, searchedAs), ". ", link("Search as typed", { text: `"${state.text.trim()}"` }))
      : meant && html("p", {}, "Did you mean ", link(meant, { text: meant }), "?"),
    suggestedFilter && !state.where && html("p", {}, "Every word of a query is searched for. To leave some out, use the filter ", link(suggestedFilter, { where: suggestedFilter }), "."),
  ];
}

/** Returns the line for the suggested label. It is filled in later, since the first vote on an index takes seconds. */
function suggestion(subject) {
  if (!Object.keys(info.labels).length) return null;
  const line = html("p", { class: "suggestion quiet" }, "Suggesting a label…");
  look("api/v1/classify", subject).then(
    (vote) => line.replaceChildren(html("span", {}, vote.label === null
      ? `No label can be suggested: ${vote.reason}.`
      : ["Suggested label:", html("span", { class: "label" }, vote.label), ` ${percent(vote.confidence)} confident`, wordsOf(vote)])),
    (error) => error.name === "AbortError" || line.replaceChildren("No label can be suggested."),
  );
  return line;
}
