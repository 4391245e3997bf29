// Brings back a downloaded sheet whose labels have been edited.

import { refresh } from "../address.js";
import { button, counted } from "../dom.js";
import { dismissUnsaved, notify, warnUnsaved } from "../notice.js";
import { change, withQuery } from "../server.js";
import { filePicker } from "./dropped.js";

export function importButton() {
  const picker = filePicker({}, ([{ file }]) => importSheet(file));
  return [button("Import", () => picker.click(), { class: "small", title: "Bring back a sheet whose label column you have edited" }), picker];
}

async function importSheet(file) {
  const { applied, conflicts, notes } = await change("POST", withQuery("api/v1/labels/import", { name: file.name }), file);
  notify([`Stored ${counted(applied.length, "label")} from ${file.name}`, ...notes].join("; "), ".");
  dismissUnsaved(`sheet ${file.name}`);
  if (conflicts.length) {
    const [{ place, reason }] = conflicts;
    warnUnsaved(`sheet ${file.name}`, `${counted(conflicts.length, "cell")} of ${file.name}`, `At ${place}: ${reason}.`, () => importSheet(file));
  }
  refresh();
}
