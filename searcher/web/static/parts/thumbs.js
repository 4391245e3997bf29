// Builds the rating thumbs. Click the other thumb to change a rating, or the same one to undo it.

import { button, html, nameOf } from "../dom.js";
import { info } from "../info.js";
import { reporting, saveDecision } from "../notice.js";
import { change } from "../server.js";

const THUMBS = [["Alike", "up", 1], ["Not alike", "down", 0]];

export function thumbs(subject, card, rating, onSaved = () => {}) {
  if (info.read_only) return null;
  let saved = rating == null ? null : Math.round(rating);
  let wanted = saved;
  const light = () => buttons.forEach((each, at) => (each.ariaPressed = String(THUMBS[at][2] === saved)));
  const rate = (score) => reporting(async () => {
    const sent = (wanted = wanted === score ? null : score);
    const isSaved = await saveDecision(JSON.stringify(["rating", subject, card.id]), `the rating of “${nameOf(card)}”`, async () => {
      saved = (await change("PUT", "api/v1/ratings", { ...subject, hit_id: card.id, score: sent }))?.score ?? null;
      light();
    });
    if (isSaved) onSaved();
    else wanted = saved;
  });
  const buttons = THUMBS.map(([name, kind, score]) => button("", rate(score), { class: `thumb ${kind}`, title: name, "aria-label": name }));
  light();
  return html("span", { class: "thumbs" }, buttons);
}
