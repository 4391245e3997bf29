// A query and a hit, side by side, and why they are alike.

import { addressOf, subjectOf } from "./address.js";
import { html, nameOf, scoreBar } from "./dom.js";
import { conceptPicture } from "./picture.js";
import { thumbs } from "./rating.js";
import { ask } from "./server.js";

export async function pairView(state) {
  const pair = await ask("POST", "page/pair", { ...subjectOf(state), hit_id: state.hit });
  const { concepts, links, phrases, words, evidence } = pair.explanation;
  const name = nameOf({ id: state.hit, title: pair.hit.title });
  const related = new Set(links.flatMap((link) => [link.concept_a, link.concept_b]));
  const kindOf = (concept) =>
    Object.hasOwn(pair.query.urls, concept) && Object.hasOwn(pair.hit.urls, concept) ? "shared"
    : related.has(concept) ? "related" : "own";
  return html("section", { class: "wide", "data-title": name },
    html("div", { class: "row" },
      html("a", { href: addressOf({ ...state, hit: null }) }, "← Results"),
      scoreBar(pair.score),
      html("span", { class: "actions" }, html("a", { href: addressOf({ id: state.hit }) }, "More like this"), thumbs(state, state.hit, pair.rating)),
    ),
    html("div", { class: "sides" },
      side(state.id ? nameOf({ id: state.id, title: pair.query.title }) : "Your query", pair.query, kindOf),
      side(name, pair.hit, kindOf),
    ),
    html("p", { class: "quiet" }, "Concepts link to Wikipedia: ",
      html("span", { class: "shared" }, "in both texts"), " ", html("span", { class: "related" }, "related across them"), " ",
      html("span", { class: "own" }, "in one only"),
    ),
    html("div", { class: "why" },
      html("div", {}, html("h2", {}, "Concepts"), conceptPicture(pair.query.graph, pair.hit.graph, concepts, links)),
      html("div", {},
        Object.keys(evidence).length > 0 && html("h2", {}, "What the score is made of"),
        html("ul", { class: "plain evidence" }, Object.entries(evidence).map(([kind, part]) => html("li", {}, kind, scoreBar(part, kind)))),
        phrases.length > 0 && [html("h2", {}, "Shared phrases"), html("p", {}, phrases.join(", "))],
        words.length > 0 && [html("h2", {}, "Shared words"), html("p", {}, words.join(", "))],
      ),
    ),
  );
}

function side(name, { label, page, reading, urls }, kindOf) {
  const shown = ({ text, concept }) => concept
    ? html("a", { class: kindOf(concept), title: concept, href: urls[concept], target: "_blank", rel: "noreferrer" }, text)
    : text;
  return html("article", {},
    html("h1", {}, name, label && html("span", { class: "label" }, label)),
    (page || !reading.is_whole) && html("p", { class: "quiet" },
      page && `The best passage is on page ${page}. `, !reading.is_whole && "Only the text around the best passage is shown.",
    ),
    html("div", { class: "reading", tabindex: 0 },
      reading.stretches.map(({ pieces, is_best }) => html("div", { class: is_best && "best" }, pieces.map(shown))),
    ),
  );
}
