// Fetches and shows the passages that best answer a question.

import { html, quiet, scoreBar } from "../dom.js";
import { ask } from "../server.js";
import { cardLink } from "./cards.js";
import { listEnd, verdictsOf } from "./hits.js";

export async function findPassages({ text, where, top }) {
  const response = await ask("api/v1/passages", { text, where, top });
  return { hits: await response.json(), ...verdictsOf(response) };
}

export const passageList = (state, hits) => hits.length > 0 && [
  html("ol", { class: "cards", id: "hits" }, hits.map((hit) => html("li", { class: "card hit" },
    html("div", { class: "heading" },
      html("h2", {}, cardLink(hit, { view: "document", id: hit.id, from: hit.start, to: hit.end }, `open-${hit.rank}`), hit.page && quiet(`page ${hit.page}`)),
      scoreBar(hit.score),
    ),
    html("p", {}, hit.text),
  ))),
  listEnd(state, hits.length, "passages", () => hits),
];
