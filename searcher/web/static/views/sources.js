// The view that lists what was added and what was removed, and refreshes, drops or restores it.

import { addressOf, refresh } from "../address.js";
import { button, counted, empty, html, quiet, titled } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { downloads } from "../parts/download.js";
import { pager, startOf } from "../parts/paging.js";
import { capitalised, change, look, withQuery } from "../server.js";

const [PAGE, SHOWN] = [25, 100];
const ROLES = ["text", "title", "label", "id"];

export async function sourcesView(state) {
  const [summaries, removed, unattached] = await Promise.all(["sources", "removals", "unattached"].map((path) => look(`api/v1/${path}`)));
  const sources = joinUploadedFolders(summaries);
  const start = startOf(state, sources.length);
  const direct = info.documents - summaries.reduce((sum, { documents }) => sum + documents, 0);
  return titled("Sources", !info.read_only && html("a", { class: "button", href: addressOf({ view: "add" }) }, "Add documents"),
    html("ul", { class: "cards", id: "sources" }, sources.slice(start, start + PAGE).map(sourceItem)),
    pager(state, start, PAGE, sources.length),
    direct > 0 && empty(`${counted(direct, "document")} came from a program, and from no file.`),
    removed.length > 0 && [
      html("h2", {}, "Removed"),
      html("p", { class: "quiet" }, "These stay out when their source is read again. Their labels and ratings are kept."),
      someOf("removed", removed, (id) => [html("span", {}, id), !info.read_only && html("span", { class: "actions" }, action("Restore", () => restore(id)))]),
    ],
    unattached.length > 0 && html("details", {}, html("summary", {}, `Decisions kept for ${counted(unattached.length, "document")} that the sources no longer have`),
      someOf("unattached", unattached, ({ id, label, ratings }) => [html("span", {}, id), quiet([label, ratings && counted(ratings, "rating")].filter(Boolean).join(", "))])),
  );
}

/** Returns one entry for each source. A folder is uploaded file by file, so its files are joined again. */
function joinUploadedFolders(summaries) {
  const nameOf = ({ kind, name }) => (kind === "upload" ? name.replace(/\/.*/s, "/") : name);
  return [...Map.groupBy(summaries, nameOf)].map(([name, parts]) => ({
    ...parts[0],
    name,
    ids: parts.map(({ id }) => id),
    ...Object.fromEntries(["files", "documents"].map((key) => [key, parts.reduce((sum, part) => sum + part[key], 0)])),
    ...Object.fromEntries(["columns", "skips"].map((key) => [key, parts.flatMap((part) => part[key])])),
  }));
}

function sourceItem(source) {
  const { name, kind, files, documents, is_missing, columns, skips, include, exclude } = source;
  const within = (file) => (file === name ? "" : `${file.replace(/^upload:/, "").replace(name, "").replace(/^[/\\]/, "")}`);
  const facts = [
    kind === "upload" ? "uploaded" : kind, files > 1 && counted(files, "file"), counted(documents, "document"),
    include.length && `only ${include.join(", ")}`, exclude.length && `without ${exclude.join(", ")}`,
  ];
  const skipLine = ({ source: file, line, reason }) => [[within(file), line && `line ${line}`].filter(Boolean).join(", "), capitalised(reason)].filter(Boolean).join(": ");
  return html("li", { class: "card source" },
    html("h2", {}, name),
    html("div", { class: "row" },
      quiet(facts.filter(Boolean).join(" · ")),
      is_missing && html("span", { class: "error" }, "Nothing is at this path now."),
      !info.read_only && html("span", { class: "actions" },
        kind === "upload"
          ? html("a", { href: addressOf({ view: "add" }) }, "Add a newer version")
          : !is_missing && action("Refresh", () => readAgain(source)),
        action("Drop", () => drop(source))),
    ),
    columns.length > 0 && html("details", { open: columns.length === 1 }, html("summary", {}, `Columns of ${counted(columns.length, "table")}`),
      someOf(null, columns, (table) => html("span", {}, within(table.file) && html("b", {}, `${within(table.file)} `), rolesOf(table)))),
    skips.length > 0 && html("details", {}, html("summary", {}, `${skips.length.toLocaleString("en")} skipped`),
      someOf(null, skips, skipLine),
      downloads("skipped", () => skips.map(({ source: file, line, reason }) => ({ file, line: line || null, reason })))),
  );
}

const rolesOf = (table) => ROLES.filter((role) => table[role]?.length).map((role) => `${role}: ${[table[role]].flat().join(" + ")}`).join(" · ");

const action = (text, act) => button(text, reporting(act), { class: "small" });

/** Returns a list of the first items. A button shows the rest. */
function someOf(id, items, draw) {
  const drawn = (some) => some.map((item) => html("li", { class: "line" }, draw(item)));
  const list = html("ul", { class: "plain", id }, drawn(items.slice(0, SHOWN)));
  const more = items.length > SHOWN && action(`Show all ${items.length.toLocaleString("en")}`, () => {
    list.append(...drawn(items.slice(SHOWN)));
    Object.assign(list.children[SHOWN], { tabIndex: -1 }).focus();
    more.remove();
  });
  return [list, more];
}

async function readAgain({ name, ids }) {
  notify(`Reading ${name}…`);
  const outcomes = Map.groupBy(await change("POST", "api/v1/sources/refresh", { ids }), ({ status }) => status);
  notify(`${name}: ${[...outcomes].map(([status, files]) => `${counted(files.length, "file")} ${status}`).join(", ") || "nothing has changed"}.`);
  refresh();
}

async function drop({ name, ids, kind, documents }) {
  const fate = kind === "upload" ? "To get them back, you must add it again." : "No file is deleted.";
  if (!confirm(`Drop ${name}, and its ${counted(documents, "document")}? ${fate} Labels and ratings are kept.`)) return;
  notify(`Dropped ${counted((await change("POST", "api/v1/sources/drop", { ids })).length, "document")}.`);
  refresh();
}

async function restore(id) {
  const { length } = await change("DELETE", withQuery("api/v1/removals", { id }));
  notify(length ? `Restored ${counted(length, "document")}.` : `${id} comes back when you next add its file.`);
  refresh();
}
