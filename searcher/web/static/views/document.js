// The view that shows one document.

import { go, numberIn } from "../address.js";
import { html, nameOf, titled } from "../dom.js";
import { info } from "../info.js";
import { cardActions, fieldList, labelOf, removeButton } from "../parts/cards.js";
import { LabelForm } from "../parts/labelling.js";
import { showMore } from "../parts/paging.js";
import { readingOf } from "../parts/pane.js";
import { look } from "../server.js";

const CHARACTERS = 50_000;

export async function documentView(state) {
  const length = numberIn(state.top, numberIn(state.to, 0) + CHARACTERS);
  const match = [numberIn(state.from, 0), numberIn(state.to, 0)];
  const { card, metadata, reading } = await look("page/document", { id: state.id, length, match });
  return titled(nameOf(card), [cardActions(card), removeButton(card, () => go({ view: "collection" }, { replace: true }))],
    info.read_only ? labelOf(card) : new LabelForm(card, card.label, card.suggested ? "Confirm" : "Set label").element,
    fieldList([["id", card.id], ...Object.entries(metadata)]),
    html("article", { class: "whole" }, readingOf(reading, nameOf(card))),
    !reading.is_whole && html("p", {}, showMore(state, 2 * length)),
  );
}
