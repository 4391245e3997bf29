// Narrows a list by label, by concept, or by a typed filter.

import { addressOf, go } from "../address.js";
import { html } from "../dom.js";
import { info } from "../info.js";

let draft = {}; // a filter that was typed but not applied, and the list that it was typed for

export function filters(state, concepts = []) {
  const list = JSON.stringify([state.view, state.id, state.text, state.where]);
  const apply = () => {
    draft = {};
    go({ ...state, label: select.value, where: where.value.trim(), start: null, top: null });
  };
  const labels = new Map(Object.entries(info.labels));
  if (state.label && !labels.has(state.label)) labels.set(state.label, "no longer in use");
  let isBrowsing = false; // in a closed list, each arrow key or letter fires a change
  const onkeydown = (event) => {
    if (event.key === "Enter" && select.value !== (state.label ?? "")) {
      event.preventDefault();
      apply();
    }
    isBrowsing = true;
  };
  const settle = () => (isBrowsing = false);
  const select = html("select",
    { id: "label", "aria-label": "Filter by label", hidden: !labels.size, onkeydown, onkeyup: settle, onblur: settle, onchange: () => isBrowsing || apply() },
    html("option", { value: "" }, "All labels"),
    [...labels].map(([label, size]) => html("option", { value: label, selected: label === state.label }, `${label} (${size})`)),
  );
  const where = html("input", {
    id: "where",
    type: "search",
    "aria-label": "Filter",
    placeholder: "Must have: words, \"a phrase\", year:2024",
    value: draft.list === list ? draft.text : state.where,
    oninput: () => (draft = { list, text: where.value }),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    apply();
  };
  const offered = [...new Set([state.concept, ...concepts])].filter(Boolean);
  return [
    html("form", { class: "row filters", onsubmit }, select, where, html("button", { id: "apply" }, "Apply")),
    offered.length > 0 && html("div", { class: "row" }, offered.map((concept) => conceptChip(state, concept, `chip ${concept}`))),
  ];
}

export function conceptChip(state, concept, id) {
  const isOn = concept === state.concept;
  return html("a", {
    id: id && encodeURIComponent(id),
    class: "chip",
    href: addressOf({ ...state, concept: isOn ? null : concept }),
    "aria-current": isOn && "true",
    title: isOn ? "Remove this filter" : "Only documents that mention this",
  }, concept, isOn && " ×");
}

export function whereOf(state) {
  const quoted = (value) => `"${value.replace(/["\\]/g, "\\$&")}"`;
  const chosen = ["label", "concept"].filter((field) => state[field]).map((field) => `${field}:${quoted(state[field])}`);
  return [state.where, ...chosen].filter(Boolean).join(" ") || null;
}
