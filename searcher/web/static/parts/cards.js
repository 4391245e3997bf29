// Shows a document in a list: its link, its label and its buttons.

import { addressOf, refresh } from "../address.js";
import { button, html, nameOf, shortened } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { change, look, withQuery } from "../server.js";
import { save } from "./download.js";
import { exampleToggle } from "./examples.js";

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

/** Returns a map from id to card. Removed documents are left out. */
export const cardsOf = async (ids) => new Map((await look("api/v1/cards", { ids: [...new Set(ids)] })).map((card) => [card.id, card]));

export const labelOf = ({ label, suggested }) => label && html("span", { class: "label" }, label, suggested && " (suggested)");

export const cardLink = (card, state = { view: "document", id: card.id }, linkId = `open-${encodeURIComponent(card.id)}`) => [
  html("a", { id: linkId, href: addressOf(state), title: card.id }, nameOf(card)),
  labelOf(card),
  card.language && html("span", { class: "label", title: `Filter by it with language:${card.language}` }, LANGUAGES.of(card.language)),
  card.recognised && html("span", { class: "label", title: "Read from a scan, so words may be misspelt" }, "recognised text"),
];

/** Returns where a document came from, which tells apart copies that have one title. */
export const sourceLine = ({ id, source }) => html("div", { class: "quiet origin" }, !source || id.startsWith(source) ? id : `${source}: ${id}`);

export const citationOf = (metadata) =>
  ["authors", "year", "journal", "doi"].map((name) => shortened([metadata[name] ?? []].flat().join("; "), 150)).filter(Boolean).join(" · ");

const shownValue = (value) => [value].flat().map((part) => (typeof part === "object" ? JSON.stringify(part) : part)).join(", ");

export const fieldList = (fields) => html("dl", { class: "quiet" }, fields.map(([name, value]) => [html("dt", {}, name), html("dd", {}, shownValue(value))]));

export const moreLike = ({ id }) => html("a", { href: addressOf({ id }) }, "More like this");

export const originalButton = ({ id, has_original }) => has_original && button("Original",
  reporting(() => save(id.split(/[/\\]/).pop(), withQuery("api/v1/original", { id }))),
  { class: "small", title: "Download the file" });

export const removeButton = (card, then = refresh) => !info.read_only && button("Remove", reporting(async () => {
  const fate = card.source ? "No file is deleted. To get it back, restore it in Sources, or add its file again." : "To get it back, you must add it again.";
  if (!confirm(`Remove “${nameOf(card)}” from the collection? ${fate}`)) return;
  await change("DELETE", withQuery("api/v1/documents", { id: card.id }));
  notify(`Removed “${nameOf(card)}”.`);
  await then();
}), { class: "small" });

export const cardActions = (card) => [moreLike(card), originalButton(card), exampleToggle(card)];

export const cardItem = (card, ...rest) =>
  html("li", { class: "card" }, html("h2", {}, cardLink(card)), html("p", { class: "quiet" }, card.opening), rest);
