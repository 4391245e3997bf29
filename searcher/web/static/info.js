// Holds the main facts about the index, and shows them in the header.

import { counted } from "./dom.js";
import { look } from "./server.js";

export const info = {};

export async function refreshInfo() {
  Object.assign(info, await look("api/v1/info"));
  const facts = [counted(info.documents, "document"), info.measure !== "learned" && info.measure, info.read_only && "read-only"];
  document.getElementById("facts").textContent = facts.filter(Boolean).join(" · ");
}
