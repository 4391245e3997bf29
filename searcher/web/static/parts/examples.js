// Holds the user's examples, as a map from id to side: "like" or "unlike". They live in the index.
// A read-only server cannot store them, so the browser keeps them until it can.

import { refresh } from "../address.js";
import { button, nameOf } from "../dom.js";
import { info } from "../info.js";
import { reporting, saveDecision } from "../notice.js";
import { change, look } from "../server.js";

export const examples = new Map();

const localKey = () => `examples ${info.key}`;

export async function loadExamples() {
  const local = JSON.parse(localStorage[localKey()] ?? "[]");
  if (local.length && info.documents && !info.read_only) {
    const known = new Set((await look("api/v1/cards", { ids: local.map(([id]) => id) })).map(({ id }) => id));
    await setExamples(local.filter(([id]) => known.has(id)));
    localStorage.removeItem(localKey());
  }
  const stored = info.documents ? Object.entries(await look("api/v1/examples")) : [];
  examples.clear();
  remember([...stored, ...(info.read_only ? local : [])]);
}

/** Stores pairs of an id and its side. A side of null takes the document out of the examples. */
export async function setExamples(sides) {
  if (info.read_only) localStorage[localKey()] = JSON.stringify([...new Map([...JSON.parse(localStorage[localKey()] ?? "[]"), ...sides])]);
  else await change("PATCH", "api/v1/examples", Object.fromEntries(sides));
  remember(sides);
}

function remember(sides) {
  for (const [id, side] of sides) side ? examples.set(id, side) : examples.delete(id);
  document.getElementById("example-count").textContent = examples.size ? ` (${examples.size})` : "";
}

const decide = (card, side, then) => saveDecision(`example ${card.id}`, `the example “${nameOf(card)}”`, () => setExamples([[card.id, side]]).then(then));

export function exampleToggle(card) {
  const isOn = () => examples.get(card.id) === "like";
  const toggle = button("Example", reporting(() => decide(card, isOn() ? null : "like", () => (toggle.ariaPressed = String(isOn())))),
    { class: "small", "aria-pressed": String(isOn()), title: "Collect it, to rank the collection by your examples" });
  return toggle;
}

export const exampleButton = (text, card, side) => button(text, reporting(() => decide(card, side, refresh)), { class: "small" });

/** Returns the ids on each side, of the examples that have one of these cards. */
export const exampleSides = (cards) => Object.fromEntries(["like", "unlike"].map((side) => [side, [...cards.keys()].filter((id) => examples.get(id) === side)]));
