// The part of the Duplicates view that steps through pairs: those that are reworded, or that share a passage.

import { addressOf, go } from "../address.js";
import { counted, empty, html, nameOf, quiet, scoreBar } from "../dom.js";
import { info, refreshInfo } from "../info.js";
import { cardLink, cardsOf, originalButton, removeButton, sourceLine } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { pager, startOf } from "../parts/paging.js";
import { pane } from "../parts/pane.js";
import { thumbs } from "../parts/thumbs.js";
import { look } from "../server.js";
import { sides } from "./pair.js";

const PAGE = 25;

// Finding the pairs is slow, so the lists are kept until a document changes other than by this view.
const found = new Map();
let version = null;

/** Returns one pair, or else the list. `frame` puts the view's heading and tabs around a list. */
export async function overlapsView(state, frame) {
  if (version !== info.version) found.clear();
  version = info.version;
  if (!found.has(state.kind)) found.set(state.kind, await look(`api/v1/duplicates?${state.kind}=true`));
  const pairs = found.get(state.kind);
  const start = startOf(state, pairs.length);
  if (state.open && pairs.length) return review(state, pairs, start);
  const shown = pairs.slice(start, start + PAGE);
  const cards = await cardsOf(shown.flatMap((pair) => [pair.id_a, pair.id_b]));
  const side = (card) => html("div", {}, nameOf(card), sourceLine(card));
  return frame(
    pairs.length ? html("div", { class: "row" }, counted(pairs.length, "pair"), html("span", { class: "actions" }, downloads("duplicates", () => pairs))) : empty("None found."),
    html("ul", { class: "cards", id: "pairs" }, shown.map((pair, at) => html("li", { class: "card line" },
      html("a", { class: "pair", href: addressOf({ ...state, start: start + at, open: 1 }) }, [pair.id_a, pair.id_b].map((id) => side(cards.get(id) ?? { id }))),
      html("span", { class: "actions" }, pair.words && quiet(counted(pair.words, "word")), scoreBar(pair.score)),
    ))),
    pager(state, start, PAGE, pairs.length),
  );
}

async function review(state, pairs, at) {
  const { id_a, id_b, score, passage_a, passage_b } = pairs[at];
  const actions = (card) => [originalButton(card), removeButton(card, async () => {
    const stays = (pair) => pair.id_a !== card.id && pair.id_b !== card.id;
    for (const [kind, all] of found) found.set(kind, all.filter(stays));
    await refreshInfo();
    version = info.version;
    go({ ...state, start: pairs.slice(0, at).filter(stays).length }, { replace: true, isNew: true });
  })];
  const spanOf = ({ start, end }) => [start, end];
  const reworded = state.kind === "reworded" && (await look("page/pair", { id: id_a, hit_id: id_b }));
  const versions = reworded || (await look("page/differences", { id_a, id_b, span_a: spanOf(passage_a), span_b: spanOf(passage_b) }));
  return html("section", { class: "wide", "data-title": "Duplicates" },
    html("div", { class: "row" },
      html("a", { href: addressOf({ ...state, open: null, start: at - (at % PAGE) }) }, "← All pairs"),
      scoreBar(score),
      reworded && thumbs({ id: id_a }, reworded.hit.card, reworded.rating),
      html("div", { class: "actions" }, pager(state, at, 1, pairs.length)),
    ),
    reworded ? sides(reworded, actions) : [
      html("div", { class: "sides" }, versions.map((side) => pane(nameOf(side.card), [cardLink(side.card), sourceLine(side.card)], side, actions(side.card)))),
      html("p", { class: "quiet key" }, html("span", { class: "match" }, "the shared passage"), html("mark", { class: "difference" }, "only in this one")),
    ],
  );
}
