// What the server says of the index.

import { counted } from "./dom.js";
import { look } from "./server.js";

export const info = {};

export async function refreshInfo() {
  Object.assign(info, await look("page/overview"));
  const facts = [counted(info.documents, "document"), info.measure !== "learned" && info.measure, info.read_only && "read-only"];
  document.getElementById("facts").textContent = facts.filter(Boolean).join(" · ");
}
