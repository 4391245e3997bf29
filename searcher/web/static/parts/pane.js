// Shows a text to read, scrolled to its match.

import { button, html, quiet } from "../dom.js";

/** Returns the text with its marks and page numbers. `concept` draws a concept's mention. */
export function readingOf({ stretches }, name, concept) {
  const drawn = (piece) => (!piece.kind ? piece.text : piece.kind === "concept" ? concept(piece) : html("mark", { class: piece.kind }, piece.text));
  const hasPages = stretches.some(({ page }) => page > 1);
  return html("div", { class: "reading", tabindex: 0, role: "group", "aria-label": `Text of ${name}` },
    stretches.map(({ pieces, is_match, page }) => [
      hasPages && page && html("div", { class: "page quiet" }, `Page ${page}`),
      html("span", { class: is_match && "match" }, pieces.map(drawn)),
    ]),
  );
}

/** Returns a text under its heading. `page` is the page on which the list of hits says that the match lies. */
export function pane(name, heading, { reading, page }, actions, concept) {
  const text = readingOf(reading, name, concept);
  return html("article", {},
    html("h2", {}, heading, page > 1 && quiet(`match on page ${page}`)),
    text,
    html("div", { class: "row" },
      !reading.is_whole && [quiet("A part of a long text."), button("To the match", () => scrollToMatch(text), { class: "small" })],
      html("span", { class: "actions" }, actions),
    ),
  );
}

export function scrollToMatch(reading) {
  const match = reading.querySelector(".match") ?? reading.querySelector(".difference");
  if (!match) return;
  const isInSight = match.offsetTop + match.offsetHeight < reading.clientHeight;
  reading.scrollTop = isInSight ? 0 : match.offsetTop - reading.clientHeight / 5;
}
