// Holds the main facts about the index, and shows them outside the view.

import { counted, html } from "./dom.js";
import { fetchWhole } from "./server.js";

export const info = {};
let latest = 0;

export async function refreshInfo() {
  const number = ++latest;
  const answer = await (await fetchWhole("api/v1/info")).json();
  if (number < latest && info.key) return; // a newer answer is on its way
  Object.assign(info, answer);
  const facts = [counted(info.documents, "document"), info.measure !== "learned" && info.measure, info.read_only && "read-only"];
  document.getElementById("facts").textContent = facts.filter(Boolean).join(" · ");
  document.getElementById("known-labels").replaceChildren(...Object.keys(info.labels).map((value) => html("option", { value })));
  document.getElementById("forget").hidden = !localStorage.token;
}
