// The view that shows a query beside a hit, and why they are alike.

import { addressOf, subjectOf } from "../address.js";
import { html, nameOf, scoreBar } from "../dom.js";
import { cardActions, cardLink } from "../parts/cards.js";
import { pane } from "../parts/pane.js";
import { conceptPicture } from "../parts/picture.js";
import { thumbs } from "../parts/thumbs.js";
import { look } from "../server.js";

export async function pairView(state) {
  const pair = await look("page/pair", { ...subjectOf(state), hit_id: state.hit });
  const { concepts, links, phrases, words, evidence } = pair.explanation;
  const back = { ...state, hit: null, id: state.view !== "examples" && state.id };
  return html("section", { class: "wide", "data-title": nameOf(pair.hit.card) },
    html("div", { class: "row" },
      html("a", { href: addressOf(back) }, "← Results"),
      state.view !== "examples" && scoreBar(pair.score),
      html("span", { class: "actions" }, thumbs(subjectOf(state), state.hit, pair.rating)),
    ),
    sides(pair, cardActions, state.file),
    html("div", { class: "why" },
      html("div", {}, html("h2", {}, "Concepts"), conceptPicture(pair.query.graph, pair.hit.graph, concepts, links)),
      html("div", {},
        Object.keys(evidence).length > 0 && html("h2", {}, "What the score is made of"),
        html("ul", { class: "plain evidence" }, Object.entries(evidence).map(([kind, part]) => html("li", {}, kind, scoreBar(part, kind)))),
        [["Shared concepts", concepts.map((concept) => conceptLink(concept, pair.hit.urls))], ["Shared phrases", phrases], ["Shared words", words]]
          .map(([title, items]) => items.length > 0 && [html("h2", {}, title), html("p", { class: "terms" }, items.map((item, at) => [at > 0 && ", ", item]))]),
      ),
    ),
  );
}

const conceptLink = (concept, urls, text = concept, attributes = {}) =>
  html("a", { title: concept, href: urls[concept], target: "_blank", rel: "noreferrer", ...attributes }, text);

export function sides({ query, hit, explanation }, actions, queryName = "Your query") {
  const related = new Set(explanation.links.flatMap((link) => [link.concept_a, link.concept_b]));
  const kindOf = (concept) =>
    Object.hasOwn(query.urls, concept) && Object.hasOwn(hit.urls, concept) ? "shared" : related.has(concept) ? "related" : "own";
  const side = ({ card, reading, urls }) => {
    // The Tab key skips these links, which may be hundreds. The shared concepts are listed below.
    const mention = ({ name, text }) => conceptLink(name, urls, text, { class: kindOf(name), tabindex: -1 });
    return card.id ? pane(nameOf(card), cardLink(card), reading, actions(card), mention) : pane(queryName, queryName, reading, null, mention);
  };
  return [
    html("div", { class: "sides" }, side(query), side(hit)),
    html("p", { class: "quiet key" },
      html("span", { class: "match" }, "the best match"), html("mark", {}, "words and concepts in both"),
      html("span", { class: "related" }, "related concepts"), html("span", { class: "own" }, "a concept in one only"), "Concepts link to Wikipedia.",
    ),
  ];
}
