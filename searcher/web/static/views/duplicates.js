// The view that lists pairs of duplicates, and shows each pair side by side.

import { addressOf, go } from "../address.js";
import { counted, empty, html, nameOf, quiet, scoreBar, titled } from "../dom.js";
import { info, refreshInfo } from "../info.js";
import { cardLink, cardsOf, originalButton, removeButton } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { kindChips } from "../parts/filters.js";
import { pager, startOf } from "../parts/paging.js";
import { pane } from "../parts/pane.js";
import { thumbs } from "../parts/thumbs.js";
import { look } from "../server.js";
import { sides } from "./pair.js";

const PAGE = 25;
const KINDS = new Map([["", "Copies"], ["reworded", "Reworded"], ["passages", "Shared passages"]]);

// Finding the pairs is slow, so the lists are kept until a document changes other than by this view.
const found = new Map();
let version = null;

export async function duplicatesView(state) {
  const kind = KINDS.has(state.kind) ? state.kind : "";
  if (version !== info.version) found.clear();
  version = info.version;
  if (!found.has(kind)) found.set(kind, await look(`api/v1/duplicates${kind && `?${kind}=true`}`));
  const pairs = found.get(kind);
  const start = startOf(state, pairs.length);
  if (state.open && pairs.length) return review(state, pairs, start);
  const shown = pairs.slice(start, start + PAGE);
  const cards = await cardsOf(shown.flatMap((pair) => [pair.id_a, pair.id_b]));
  const name = (id) => nameOf(cards.get(id) ?? { id });
  return titled("Duplicates", pairs.length > 0 && downloads("duplicates", () => pairs),
    kindChips({ view: "duplicates", kind }, KINDS, quiet(counted(pairs.length, "pair"))),
    !pairs.length && empty("None found."),
    html("ul", { class: "cards" }, shown.map((pair, at) => html("li", { class: "card line" },
      html("a", { class: "pair", href: addressOf({ ...state, start: start + at, open: 1 }) }, html("div", {}, name(pair.id_a)), html("div", {}, name(pair.id_b))),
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
  const spanOf = (passage) => passage && [passage.start, passage.end];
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
      html("div", { class: "sides" }, versions.map((side) =>
        pane(nameOf(side.card), [cardLink(side.card), html("div", { class: "quiet" }, side.card.id)], side, actions(side.card)))),
      html("p", { class: "quiet key" }, passage_a && html("span", { class: "match" }, "the shared passage"), html("mark", { class: "difference" }, "only in this one")),
    ],
  );
}
