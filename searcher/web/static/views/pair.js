// The view that shows a query beside a hit, and why they are alike.

import { addressOf, subjectOf } from "../address.js";
import { html, nameOf, quiet, scoreBar } from "../dom.js";
import { cardActions, cardLink, cardsOf, sourceLine } from "../parts/cards.js";
import { examples, exampleSides } from "../parts/examples.js";
import { fieldIs } from "../parts/filters.js";
import { pane } from "../parts/pane.js";
import { conceptPicture } from "../parts/picture.js";
import { thumbs } from "../parts/thumbs.js";
import { look } from "../server.js";

export async function pairView(state) {
  const [pair, ratings] = await Promise.all([
    look("page/pair", { ...subjectOf({ ...state, text: state.as ?? state.text }), hit_id: state.hit }), // `as` has its typos corrected
    look("api/v1/ratings/lookup", subjectOf(state)).then((byId) => new Map(Object.entries(byId))),
  ]);
  const { concepts, links, phrases, translations, words } = pair.explanation;
  const ranked = state.view === "examples" ? await rankByExamples(state.hit) : state.matched ? null : pair;
  const evidence = ranked?.explanation.evidence ?? {};
  const back = { ...state, hit: null, as: null, matched: null, id: state.view !== "examples" && state.id };
  return html("section", { class: "wide", "data-title": nameOf(pair.hit.card) },
    html("div", { class: "row" },
      html("a", { href: addressOf(back) }, "← Results"),
      ranked && scoreBar(ranked.score),
      ranked === pair && ratings.size > 0 && quiet("The texts' own score. In the list, your ratings count too."),
      state.matched && quiet(`Found by its ${state.matched}, and not by a score.`),
      state.view === "examples" && quiet(ranked ? "Scored by all of your examples, and shown beside the nearest." : "Your examples no longer rank this document."),
      html("span", { class: "actions" }, thumbs(subjectOf(state), pair.hit.card, ratings.get(state.hit))),
    ),
    sides(pair, cardActions, state.file),
    html("div", { class: "why" },
      html("div", {}, html("h2", {}, "Concepts"), conceptPicture(pair.query.graph, pair.hit.graph, links)),
      html("div", {},
        Object.keys(evidence).length > 0 && html("h2", {}, "What the score is made of"),
        html("ul", { class: "plain evidence" }, Object.entries(evidence).map(([kind, part]) => html("li", {}, kind, scoreBar(part, kind)))),
        [["Shared concepts", concepts.map((concept) => conceptLink(concept, pair.hit.urls))], ["Shared phrases", phrases], ["Shared words", words],
          ["Corresponding words", translations.map((each) => each.join(" = "))]]
          .map(([title, items]) => items.length > 0 && [html("h2", {}, title), html("p", { class: "terms" }, items.map((item, at) => [at > 0 && ", ", item]))]),
      ),
    ),
  );
}

/** Returns the document's hit in the Examples view, whose score is not that of the pair. */
async function rankByExamples(id) {
  const sides = exampleSides(await cardsOf(examples.keys()));
  if (!sides.like.length) return null;
  return (await look("api/v1/search", { ...sides, where: fieldIs("id", id), explain: true })).find((hit) => hit.id === id);
}

const conceptLink = (concept, urls, text = concept, attributes = {}) =>
  html("a", { title: concept, href: urls[concept], target: "_blank", rel: "noreferrer", ...attributes }, text);

export function sides({ query, hit, explanation }, actions, queryName = "Your query") {
  const related = new Set(explanation.links.flatMap((link) => [link.concept_a, link.concept_b]));
  const kindOf = (concept) =>
    Object.hasOwn(query.urls, concept) && Object.hasOwn(hit.urls, concept) ? "shared" : related.has(concept) ? "related" : "own";
  const side = (own) => {
    const { card, urls } = own;
    // The Tab key skips these links, which may be hundreds. The shared concepts are listed below.
    const mention = ({ name, text }) => conceptLink(name, urls, text, { class: kindOf(name), tabindex: -1 });
    return card.id ? pane(nameOf(card), [cardLink(card), card.source && sourceLine(card)], own, actions(card), mention) : pane(queryName, queryName, own, null, mention);
  };
  return [
    html("div", { class: "sides" }, side(query), side(hit)),
    html("p", { class: "quiet key" },
      html("span", { class: "match" }, "the best match"), html("mark", {}, "words and concepts in both"),
      html("span", { class: "related" }, "related concepts"), html("span", { class: "own" }, "a concept in one only"), "Concepts link to Wikipedia.",
    ),
  ];
}
