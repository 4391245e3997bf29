// Saving files. They are fetched and not linked to, since a link cannot bear the token.

import { button, html } from "../dom.js";
import { notify, reporting } from "../notice.js";
import { fetchWhole } from "../server.js";

const KEEP_MS = 60_000; // for the browser to write it

export async function save(name, path, body) {
  notify(`Preparing ${name}…`);
  const content = await (await fetchWhole(path, body)).blob();
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  notify();
}

/** `rows` gives the list when it is asked for. The server adds the columns of its documents. */
export const downloads = (name, rows) => html("span", { class: "downloads" }, ["csv", "xlsx"].map((format) =>
  button(format.toUpperCase(), reporting(async () => {
    notify("Collecting the rows…");
    await save(`${name}.${format}`, `api/v1/table?format=${format}`, await rows());
  }), { class: "small", title: "Download this list" })));
