// The view that shows one document.

import { go, numberIn } from "../address.js";
import { html, nameOf, titled } from "../dom.js";
import { info } from "../info.js";
import { cardActions, labelOf, removeButton } from "../parts/cards.js";
import { LabelForm } from "../parts/labelling.js";
import { showMore } from "../parts/paging.js";
import { readingOf } from "../parts/pane.js";
import { look } from "../server.js";

const CHARACTERS = 50_000;

export async function documentView(state) {
  const length = numberIn(state.top, CHARACTERS);
  const { card, metadata, reading } = await look("page/document", { id: state.id, length });
  const shown = (value) => [value].flat().map((part) => (typeof part === "object" ? JSON.stringify(part) : part)).join(", ");
  return titled(nameOf(card), [cardActions(card), removeButton(card, () => go({ view: "collection" }, { replace: true }))],
    info.read_only ? labelOf(card) : new LabelForm(card, card.label, card.suggested ? "Confirm" : "Set label").element,
    html("dl", { class: "quiet" }, [["id", card.id], ...Object.entries(metadata)].map(([name, value]) => [html("dt", {}, name), html("dd", {}, shown(value))])),
    html("article", { class: "whole" }, readingOf(reading, nameOf(card))),
    !reading.is_whole && html("p", {}, showMore(state, 2 * length)),
  );
}
