// Saves files. They are fetched and not linked to, since a link cannot carry the token.

import { button, html } from "../dom.js";
import { notify, reporting } from "../notice.js";
import { fetchWhole, withQuery } from "../server.js";

const TABLES = ["csv", "xlsx"];
export const LISTS = ["ris", "bib", ...TABLES];
const KEEP_MS = 60_000; // time for the browser to write the file

export async function save(name, path, body) {
  notify(`Preparing ${name}…`);
  const content = await (await fetchWhole(path, body)).blob();
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  notify();
}

const buttons = (formats, download) => html("span", { class: "downloads" }, formats.map((format) =>
  button(format.toUpperCase(), reporting(() => download(format)), { class: "small", title: "Download this list" })));

/** Returns a button for each format. A click calls `rows` for the list, and the server adds its documents' columns. */
export const downloads = (name, rows, formats = TABLES) => buttons(formats, async (format) => {
  notify("Collecting the rows…");
  await save(`${name}.${format}`, withQuery("api/v1/table", { format }), await rows());
});

/** Returns a button for each format of the file that a route answers with. */
export const downloadsOf = (name, path, formats = TABLES) => buttons(formats, (format) => save(`${name}.${format}`, withQuery(path, { format })));
