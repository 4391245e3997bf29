// Builds elements. A string child becomes a text node, so no document's text is ever markup.

import { refresh } from "./address.js";

const SVG = "http://www.w3.org/2000/svg";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const shortened = (text, length) => {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("").trimEnd()}…` : text;
};

export const nameOf = (entry) => entry.title || entry.id.split(/[/\\]/).pop() || entry.id;

export function scoreBar(score, name = "Similarity") {
  const bar = html("span", { class: "fill" });
  bar.style.width = `${100 * Math.min(Math.max(score, 0), 1)}%`;
  return html("span", { class: "score", title: name }, html("span", { class: "bar" }, bar), score.toFixed(2));
}

export const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

export const quiet = (...children) => html("span", { class: "quiet" }, children);

export const empty = (...children) => html("p", { class: "empty" }, children);

export const percent = (share) => `${Math.round(100 * share)}%`;

/** Returns a view with a heading, and with the actions on the whole view beside it. */
export const titled = (title, actions, ...children) =>
  html("section", { "data-title": title }, html("div", { class: "row" }, html("h1", {}, title), html("span", { class: "actions" }, actions)), children);

export const failure = (error) =>
  html("div", {}, html("p", { class: "error", role: "alert" }, error.message), button("Try again", refresh));
