// Narrows a list by label, by concept, or by a typed filter.

import { addressOf, go } from "../address.js";
import { html } from "../dom.js";
import { forgetDraft } from "../drafts.js";
import { info } from "../info.js";
import { look, withQuery } from "../server.js";

export const fieldIs = (field, value) => `${field}:"${value.replace(/["\\]/g, "\\$&")}"`;

export const isFiltered = (state) => Boolean(state.where || state.label || state.concept);

/** Returns the one filter that all of the state's filters make, or null. */
export async function whereOf(state) {
  const chosen = ["label", "concept"].filter((field) => state[field]).map((field) => fieldIs(field, state[field]));
  // The typed part must be a whole filter on its own. One that ends in OR would swallow the next part.
  if (state.where && chosen.length) await look(withQuery("api/v1/cards", { where: state.where, count: 1 }));
  return [state.where, ...chosen].filter(Boolean).join(" ") || null;
}

/** Returns the filters that the controls show, applied or not, for the caller to apply. */
export function takeFilters(state) {
  const [select, box] = ["label", "where"].map((id) => document.getElementById(id));
  if (!box) return { label: state.label, where: state.where };
  forgetDraft(box);
  return { label: select.value, where: box.value.trim() };
}

export function filters(state, concepts = []) {
  const apply = () => go({ ...state, ...takeFilters(state), start: null, top: null });
  const onsubmit = (event) => {
    event.preventDefault();
    apply();
  };
  const pending = html("span", { class: "pending", role: "status" });
  const oninput = () => {
    const isApplied = box.value.trim() === (state.where ?? "") && select.value === (state.label ?? "");
    pending.textContent = isApplied ? "" : `Not applied yet.${state.where ? ` The list is still filtered by ${state.where}` : ""}`;
  };
  const [select, box] = [labelSelect(state, apply), whereBox(state, apply)];
  const offered = [...new Set([state.concept, ...concepts])].filter(Boolean);
  return [
    html("form", { class: "row filters", onsubmit, oninput }, select, box, html("button", { id: "apply" }, "Apply"), pending),
    offered.length > 0 && html("div", { class: "row" }, offered.map((concept) => conceptChip(state, concept, `chip ${concept}`))),
  ];
}

function labelSelect(state, apply) {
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
  return select;
}

function whereBox(state, apply) {
  const clear = () => {
    box.value = "";
    apply();
  };
  const box = html("input", {
    id: "where",
    type: "search",
    "aria-label": "Filter",
    placeholder: "Must have: words, \"a phrase\", year:2024",
    value: state.where,
    "data-draft": JSON.stringify(["filter", state.view, state.id, state.held ?? state.text, state.where]),
    onkeydown: (event) => event.key === "Escape" && clear(),
    onsearch: () => !box.value && state.where && clear(), // the box's own × was clicked
  });
  return box;
}

/** Returns the links that switch between the kinds of a list. `kinds` maps each kind to its title. */
export const kindChips = (state, kinds, ...rest) => html("div", { class: "row kinds" },
  [...kinds].map(([kind, title]) =>
    html("a", { id: `kind-${kind}`, href: addressOf({ ...state, kind, start: null, top: null }), "aria-current": kind === state.kind && "true" }, title)),
  rest,
);

export function conceptChip(state, concept, id) {
  const isOn = concept === state.concept;
  return html("a", {
    id: id && encodeURIComponent(id),
    class: "chip",
    href: addressOf({ ...state, concept: isOn ? null : concept, top: null }),
    "aria-current": isOn && "true",
    title: isOn ? "Remove this filter" : "Only documents that mention this",
  }, concept, isOn && " ×");
}
