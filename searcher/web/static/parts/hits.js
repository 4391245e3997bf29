// Fetches and shows a ranked list. Each hit has its excerpt and its reasons.

import { numberIn } from "../address.js";
import { html, quiet, scoreBar } from "../dom.js";
import { ask, look } from "../server.js";
import { cardLink, cardsOf } from "./cards.js";
import { downloads } from "./download.js";
import { conceptChip } from "./filters.js";
import { showMore } from "./paging.js";

const [PAGE, MAX_HITS, SHOWN_PHRASES, SHOWN_CONCEPTS] = [10, 200, 3, 4];

export const topOf = (state) => numberIn(state.top, PAGE, MAX_HITS);

/** Runs a search. Returns each hit with its card and excerpt, and what the server says of the whole list. */
export async function findHits(path, body) {
  const response = await ask(path, body);
  const rows = await response.json();
  const [cards, excerpts] = await Promise.all([cardsOf(rows.map(({ id }) => id)), look("page/excerpts", rows.map(({ excerpt }) => excerpt ?? null))]);
  return {
    hits: rows.map((hit, at) => ({ hit, card: cards.get(hit.id), excerpt: excerpts[at] })).filter(({ card }) => card),
    ...verdictsOf(response),
  };
}

export function verdictsOf({ headers }) {
  const text = (name) => decodeURIComponent(headers.get(`Searcher-${name}`) ?? "");
  return {
    isWeak: headers.has("Searcher-Weak"),
    missesEveryWord: headers.has("Searcher-Misses-Every-Word"),
    meant: text("Did-You-Mean"),
    searchedAs: text("Searched-As"),
    suggestedFilter: text("Suggested-Filter"),
  };
}

/** Returns the row below a list of `count` hits, which lengthens it or downloads its `rows`. */
export const listEnd = (state, count, name, rows) => html("div", { class: "row" },
  count === topOf(state) && count < MAX_HITS && showMore(state, count + PAGE, "hits"),
  html("span", { class: "actions" }, downloads(name, rows)),
);

/** Returns the list. `opens` gives the state that a hit leads to, and `actions` gives its buttons. */
export const hitList = (state, hits, { opens, actions, rows = () => hits.map(({ hit }) => hit) }) => hits.length > 0 && [
  html("ol", { class: "cards", id: "hits" }, hits.map((shown) => hitItem(state, shown, opens(shown), actions(shown)))),
  listEnd(state, hits.length, "hits", rows),
];

function hitItem(state, { hit, card, excerpt }, opened, actions) {
  const { concepts = [], links = [], phrases = [], translations = [] } = hit.explanation ?? {};
  const pieces = excerpt.map((piece) => (piece.is_marked ? html("mark", { title: piece.concept }, piece.text) : piece.text));
  return html("li", { class: "card hit" },
    html("div", { class: "heading" },
      html("h2", {},
        cardLink(card, opened),
        hit.passage?.page && quiet(`page ${hit.passage.page}`),
        hit.matched && hit.matched !== "text" && quiet(`found by its ${hit.matched}`),
        hit.has_phrase === false && quiet("without the phrase"),
      ),
      scoreBar(hit.score),
    ),
    html("p", {}, pieces.length ? pieces : card.opening),
    html("div", { class: "row" },
      concepts.slice(0, SHOWN_CONCEPTS).map((concept) => conceptChip(state, concept)),
      phrases.length > 0 && quiet(phrases.slice(0, SHOWN_PHRASES).join(" · ")),
      translations.length > 0 && quiet(translations.slice(0, SHOWN_PHRASES).map((each) => each.join(" = ")).join(" · ")),
      links.slice(0, concepts.length + phrases.length < 3 ? 1 : 0).map((link) => quiet(`${link.concept_a} ~ ${link.concept_b}`)),
      html("span", { class: "actions" }, actions),
    ),
  );
}
