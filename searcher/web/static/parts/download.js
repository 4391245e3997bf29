// Saves files. They are fetched and not linked to, since a link cannot carry the token.

import { button, html } from "../dom.js";
import { notify, reporting } from "../notice.js";
import { fetchWhole } from "../server.js";

const KEEP_MS = 60_000; // time for the browser to write the file

export async function save(name, path, body) {
  notify(`Preparing ${name}…`);
  const content = await (await fetchWhole(path, body)).blob();
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  notify();
}

/** Returns the CSV and XLSX buttons. A click calls `rows` for the list, and the server adds its documents' columns. */
export const downloads = (name, rows) => html("span", { class: "downloads" }, ["csv", "xlsx"].map((format) =>
  button(format.toUpperCase(), reporting(async () => {
    notify("Collecting the rows…");
    await save(`${name}.${format}`, `api/v1/table?format=${format}`, await rows());
  }), { class: "small", title: "Download this list" })));
