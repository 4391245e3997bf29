// The search view: the query, and its hits.

import { addressOf, subjectOf } from "./address.js";
import { html, nameOf, scoreBar, shortened } from "./dom.js";
import { conceptChip, filters, queryForm, whereOf } from "./query.js";
import { thumbs } from "./rating.js";
import { ask, info } from "./server.js";

const PAGE = 10;
const MOST_HITS = 200;
const SHOWN_PHRASES = 3;
const SHOWN_CONCEPTS = 5;

export async function searchView(state) {
  const section = html("section", {}, queryForm(state));
  try {
    section.append(await (state.id || state.text ? results(state, section) : welcome(state)));
  } catch (error) {
    section.append(html("p", { class: "error", role: "alert" }, error.message));
  }
  return section;
}

async function welcome(state) {
  if (!info.documents) return html("p", { class: "empty" }, "The index is empty. Add documents with: searcher index FOLDER");
  const entries = await ask("GET", "page/starting-points");
  return html("div", {},
    state.held && html("p", { class: "error" }, "That query was too long to keep in an address. Paste it again."),
    html("h2", {}, "Or start from a document"),
    html("ul", { class: "plain" }, entries.map((entry) => html("li", {}, documentLink(entry)))),
  );
}

export const documentLink = (entry) => [
  html("a", { href: addressOf({ id: entry.id }) }, nameOf(entry)),
  entry.label && html("span", { class: "label" }, entry.label),
];

async function results(state, section) {
  const top = Math.min(Number(state.top) || PAGE, MOST_HITS);
  const found = await ask("POST", "page/results", { ...subjectOf(state), where: whereOf(state), top });
  const name = state.id ? nameOf({ id: state.id, title: found.title }) : shortened(found.opening, 50);
  section.dataset.title = name;
  return html("div", {},
    state.id && html("div", { class: "subject" },
      html("h1", {}, `Like “${name}”`, found.label && html("span", { class: "label" }, found.label)),
      html("p", { class: "quiet" }, shortened(found.opening, 260)),
    ),
    !found.label && suggestion(found.opening),
    filters(state, found.concepts),
    !found.hits.length && html("p", { class: "empty" }, whereOf(state) ? "No match passes these filters." : "No matches."),
    found.misses_every_word && found.hits.length > 0 && html("p", { class: "empty" }, "No document has any of these words. These hits rest on meaning alone."),
    found.is_weak && html("p", { class: "empty" }, "No good match. These are the nearest."),
    html("ol", { class: "hits" }, found.hits.map((shown) => hitItem(state, shown))),
    found.hits.length === top && top < MOST_HITS && html("a", { href: addressOf({ ...state, top: top + PAGE }) }, "Show more"),
  );
}

/** Filled in later, since the first vote on an index takes seconds. */
function suggestion(text) {
  if (!Object.keys(info.labels).length) return null;
  const line = html("p", { class: "suggestion quiet" }, "Suggesting a label…");
  ask("POST", "api/v1/classify", { text }).then(
    ({ label, confidence, reason }) => line.replaceChildren(...(label === null
      ? [`No label can be suggested: ${reason}.`]
      : ["Suggested label:", html("span", { class: "label" }, label), ` ${Math.round(100 * confidence)}% confident`])),
    () => line.replaceChildren("No label can be suggested."),
  );
  return line;
}

function hitItem(state, { hit, excerpt, rating }) {
  const { concepts, links, phrases } = hit.explanation;
  return html("li", { class: "hit" },
    html("div", { class: "heading" },
      html("h2", {}, html("a", { href: addressOf({ ...state, hit: hit.id }), title: hit.id }, nameOf(hit))),
      hit.label && html("span", { class: "label" }, hit.label),
      hit.passage?.page && html("span", { class: "quiet" }, `page ${hit.passage.page}`),
      scoreBar(hit.score),
    ),
    html("p", {}, excerpt.map((piece) => (piece.is_marked ? html("mark", { title: piece.concept }, piece.text) : piece.text))),
    html("div", { class: "row" },
      concepts.slice(0, SHOWN_CONCEPTS).map((concept) => conceptChip(state, concept)),
      phrases.length > 0 && html("span", { class: "quiet" }, phrases.slice(0, SHOWN_PHRASES).join(" · ")),
      links.slice(0, concepts.length + phrases.length < 3 ? 1 : 0).map((link) => html("span", { class: "quiet" }, `${link.concept_a} ~ ${link.concept_b}`)),
      html("span", { class: "actions" }, html("a", { href: addressOf({ id: hit.id }) }, "More like this"), thumbs(state, hit.id, rating)),
    ),
  );
}
