// The view that adds files, folders and tables. An upload goes on while the user looks at other views.

import { addressOf, go } from "../address.js";
import { button, counted, empty, html, titled } from "../dom.js";
import { info } from "../info.js";
import { dismissUnsaved, notify, reporting, warnUnsaved } from "../notice.js";
import { downloads } from "../parts/download.js";
import { filePicker, isHidden } from "../parts/dropped.js";
import { capitalised, change } from "../server.js";

const [PARCEL_FILES, PARCEL_BYTES, HEADER_BYTES, SHOWN_SKIPS] = [100, 5_000_000, 100_000, 500];
const COLUMN_FLAG = /with --\w+-field/;
const ROLES = ["text", "title", "label", "id"];

const report = html("div", { id: "report" });
const columns = ROLES.map((role) => html("input", { name: role, placeholder: role === "text" ? "one or more, with commas" : "" }));
const columnForm = html("details", {}, html("summary", {}, "Name a table's columns, if they are not recognised"),
  html("div", { class: "row columns" }, columns.map((input) => html("label", {}, `The ${input.name} column`, input))));
const receipts = new Map();
let [waiting, offered, failed] = [[], [], []];
let [done, total] = [0, 0];

export function addView() {
  if (info.read_only) return titled("Add documents", null, empty("This server is read-only, so nothing can be added."));
  const [files, folder] = [filePicker({ multiple: true }, add), filePicker({ webkitdirectory: true }, add)];
  showReport();
  return titled(info.documents ? "Add documents" : "Start a collection", null,
    html("div", { class: "dropzone" },
      html("p", {}, "Drop files, a folder or a table anywhere on this page."),
      html("p", { class: "quiet" }, "Text, PDF, office files, web pages, mail, references and archives. A table gives a document a row, and a folder's sub-folders become labels."),
      html("div", { class: "row" }, button("Choose files", () => files.click(), { class: "primary" }), button("Choose a folder", () => folder.click()), files, folder),
    ),
    columnForm,
    report,
  );
}

/** Adds dropped files. Files dropped on another view may have been meant as a query, so they wait for a click. */
export function offerFiles(files, { isConfirmed }) {
  if (!files.length) throw new Error("That folder has no files.");
  offered = isConfirmed ? [] : files;
  go({ view: "add" });
  if (isConfirmed) reporting(() => add(files))();
}

async function add(files) {
  const isRunning = done < total;
  if (!isRunning) {
    [done, total, failed] = [0, 0, []];
    receipts.clear();
    dismissUnsaved("upload");
  }
  [waiting, offered, total] = [waiting.concat(withLabels(files)), [], total + files.length];
  if (isRunning) return showReport();
  while (waiting.length) {
    showReport();
    const parcel = nextParcel();
    const answers = new Map((await send(parcel)).map((receipt) => [receipt.name, receipt]));
    for (const [name, receipt] of answers) receipts.set(name, receipt);
    failed.push(...parcel.filter(({ name }) => !answers.get(name).added && !answers.get(name).replaced));
    done += parcel.length;
  }
  showReport();
  if (!report.isConnected) announce();
}

/** Labels each file by its sub-folder. If several folders came together, one without a sub-folder takes its folder's name. */
function withLabels(files) {
  const foldersOf = ({ name }) => name.split("/").slice(0, -1);
  const areSeveral = new Set(files.map((each) => foldersOf(each)[0]).filter(Boolean)).size > 1;
  return files.map((each) => ({ label: foldersOf(each)[1] ?? (areSeveral ? foldersOf(each)[0] : null), ...each }));
}

/** Says how an upload went to a user who has gone to another view. */
function announce() {
  notify(`${summary()} `, html("a", { href: addressOf({ view: "add" }) }, "See the report"));
  const lost = failed.filter(({ name }) => !isHidden(name));
  if (lost.length) warnUnsaved("upload", `${counted(lost.length, "file")} of your upload`, reasonsOf(receipts.get(lost[0].name))[0] ?? "", () => add(lost));
}

function nextParcel() {
  let bytes = 0;
  const end = waiting.findIndex(({ file }, at) => (bytes += file?.size ?? 0) > PARCEL_BYTES || at === PARCEL_FILES);
  return waiting.splice(0, end < 0 ? waiting.length : Math.max(end, 1));
}

async function send(parcel) {
  const skip = (name, reason) => ({ name, added: 0, replaced: 0, removed: 0, skipped: 1, reasons: [reason] });
  const reasons = await Promise.all(parcel.map(whyNot));
  const skips = parcel.flatMap(({ name }, at) => (reasons[at] ? [skip(name, reasons[at])] : []));
  const sent = parcel.filter((_, at) => !reasons[at]);
  const [text, title, label, id] = columns.map((input) => input.value.trim() || null);
  const header = {
    files: sent.map(({ name, file, label }) => ({ name, label, size: file.size, modified: file.lastModified / 1000 })),
    columns: { text: text?.split(/\s*,\s*/).filter(Boolean), title, label, id },
  };
  const body = new Blob([JSON.stringify(header), "\n", ...sent.map(({ file }) => file)]);
  return skips.concat(await change("POST", "api/v1/uploads", body).catch((error) => sent.map(({ name }) => skip(name, error.message))));
}

async function whyNot({ name, file }) {
  if (isHidden(name)) return "Hidden";
  if (file?.size > info.max_bytes - HEADER_BYTES) return `Too large: the page takes files of up to ${info.max_bytes / 1e6} MB`;
  const canOpen = await file?.slice(0, 1).arrayBuffer().catch(() => false);
  return canOpen ? null : "The browser cannot open it. Choose it again";
}

const sum = (key) => [...receipts.values()].reduce((count, receipt) => count + receipt[key], 0);

const summary = () => `${[
  `Added ${counted(sum("added"), "document")}`,
  sum("replaced") && `replaced ${sum("replaced")}`,
  sum("removed") && `removed ${sum("removed")} that the newer file lacks`,
  sum("skipped") && `skipped ${sum("skipped")}`,
].filter(Boolean).join(", ")}.`;

const reasonsOf = ({ skipped, reasons }) => [
  ...reasons.map((reason) => capitalised(reason.replace(COLUMN_FLAG, "above, and try again"))),
  ...(skipped > reasons.length ? [`And ${skipped - reasons.length} more`] : []),
];

function showReport() {
  const all = [...receipts.values()];
  const skips = all.flatMap((receipt) => reasonsOf(receipt).map((reason) => ({ file: receipt.name, reason })));
  columnForm.open ||= all.some(({ reasons }) => reasons.some((reason) => COLUMN_FLAG.test(reason)));
  const isIdle = done === total;
  report.replaceChildren(html("div", {},
    offered.length > 0 && html("div", { class: "row" }, "A query is a single file.",
      button(`Add ${counted(offered.length, "file")} to the collection`, reporting(() => add(offered)), { class: "primary" })),
    !isIdle && html("label", { class: "row" }, html("progress", { max: total, value: done || null }), `${done} of ${counted(total, "file")}`),
    all.length > 0 && html("div", { class: "row", role: "status" }, summary(),
      isIdle && sum("added") + sum("replaced") > 0 && html("a", { href: addressOf({ view: "collection" }) }, "Browse the collection")),
    all.filter(({ name, stored_as }) => stored_as && stored_as !== name).map(({ name, stored_as }) => html("p", { class: "quiet" }, `${name} is stored as ${stored_as}.`)),
    skips.length > 0 && [
      html("div", { class: "row" }, html("h2", {}, "Skipped"), html("span", { class: "actions" },
        isIdle && failed.length > 0 && button("Try these again", reporting(() => add(failed)), { class: "small" }), downloads("skipped", () => skips))),
      html("ul", { class: "plain" }, skips.slice(0, SHOWN_SKIPS).map(({ file, reason }) => html("li", {}, html("b", {}, file), `: ${reason}`))),
      skips.length > SHOWN_SKIPS && empty("The download lists the rest."),
    ],
  ));
}
