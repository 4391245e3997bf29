// Collects the files of a drop or a picker, as { name, file }. A name includes its folders.

import { html } from "../dom.js";
import { reporting } from "../notice.js";

export const isHidden = (name) => /(^|\/)(\.|~\$)/.test(name);

export function filePicker(attributes, take) {
  const onchange = reporting(() => {
    const files = [...picker.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
    picker.value = ""; // otherwise picking the same file again fires no event
    return files.length && take(files);
  });
  const picker = html("input", { type: "file", hidden: true, onchange, ...attributes });
  return picker;
}

export async function droppedFiles({ items }) {
  const found = [...items].filter((item) => item.kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesOf(entry) : { name: file.name, file };
  });
  return (await Promise.all(found)).flat();
}

/** Returns the files under an entry. A hidden or unreadable one has a name but no `file`. */
async function filesOf(entry) {
  const name = entry.fullPath.slice(1);
  try {
    if (isHidden(name)) return [{ name }];
    if (entry.isFile) return [{ name, file: await new Promise(entry.file.bind(entry)) }];
    const [reader, children] = [entry.createReader(), []];
    for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) children.push(...some);
    return (await Promise.all(children.map(filesOf))).flat();
  } catch {
    return [{ name }];
  }
}
