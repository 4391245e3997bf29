// Keeps the user's examples in the browser, as a map from id to side: "like" or "unlike".

import { refresh } from "../address.js";
import { button } from "../dom.js";
import { info } from "../info.js";
import { reporting } from "../notice.js";

export const examples = () => new Map(JSON.parse(localStorage[`examples ${info.key}`] ?? "[]"));

/** Puts these ids on a side. A side of null removes them from the examples. */
export function setExamples(ids, side) {
  const all = examples();
  for (const id of ids) side ? all.set(id, side) : all.delete(id);
  localStorage[`examples ${info.key}`] = JSON.stringify([...all]);
  showExampleCount();
}

export function showExampleCount() {
  const { size } = examples();
  document.getElementById("example-count").textContent = size ? ` (${size})` : "";
}

export function exampleToggle(id) {
  const isOn = () => examples().get(id) === "like";
  const toggle = button("Example", reporting(() => {
    setExamples([id], isOn() ? null : "like");
    toggle.ariaPressed = String(isOn());
  }), { class: "small", "aria-pressed": String(isOn()), title: "Collect it, to rank the collection by your examples" });
  return toggle;
}

export const exampleButton = (text, ids, side) => button(text, reporting(() => {
  setExamples(ids, side);
  refresh();
}), { class: "small" });
