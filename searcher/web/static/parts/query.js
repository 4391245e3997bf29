// Builds the query box, which takes a text or a file.

import { go, withText } from "../address.js";
import { button, html, quiet } from "../dom.js";
import { notify, reporting } from "../notice.js";
import { look, withQuery } from "../server.js";
import { filePicker } from "./dropped.js";

const SHORT = 100; // characters; a shorter query gets a smaller box, to leave room for the hits
let draft = {}; // text that was typed but not sent, and the query that it replaces

export async function searchFile(file) {
  notify(`Reading ${file.name}…`);
  const { text } = await look(withQuery("api/v1/extract", { name: file.name }), file);
  notify();
  draft = {};
  go({ ...(await withText(text)), file: file.name });
}

export function queryForm(state) {
  const subject = state.id ?? state.text ?? "";
  const box = html("textarea", {
    id: "query",
    rows: state.id || state.text?.length < SHORT ? 2 : 5,
    "aria-label": "Query text",
    placeholder: "Paste a text, or drop a file anywhere on this page",
    autofocus: !subject,
    oninput: () => (draft = { subject, text: box.value }),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  });
  box.value = draft.subject === subject ? draft.text : state.text ?? "";
  const picker = filePicker({}, ([{ file }]) => searchFile(file));
  const submit = async () => {
    if (!box.value.trim()) throw new Error("Paste some text first, or choose a file.");
    draft = {};
    const { label, where, file, text } = state;
    go({ ...(await withText(box.value)), label, where, file: box.value === text && file });
  };
  const form = html("form", { role: "search", onsubmit: reporting(submit) }, box, picker,
    html("div", { class: "row" },
      html("button", { class: "primary" }, "Find similar"),
      button("Choose a file", () => picker.click()),
      state.file ? quiet("From ", html("b", {}, state.file)) : html("span", { class: "quiet hint" }, "Ctrl+Enter searches"),
    ),
  );
  return form;
}
