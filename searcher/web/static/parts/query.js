// Builds the query box, which takes a text or a file.

import { go, withText } from "../address.js";
import { button, html, quiet } from "../dom.js";
import { forgetDraft } from "../drafts.js";
import { notify, reporting } from "../notice.js";
import { look, withQuery } from "../server.js";
import { filePicker } from "./dropped.js";
import { takeFilters } from "./filters.js";

const SHORT = 100; // characters; a shorter query gets a smaller box, to leave room for the hits

export async function searchFile(file) {
  notify(`Reading ${file.name}…`);
  const { text } = await look(withQuery("api/v1/extract", { name: file.name }), file);
  notify();
  go({ ...(await withText(text)), file: file.name });
}

export function queryForm(state) {
  const subject = state.id ?? state.held ?? state.text ?? "";
  const box = html("textarea", {
    id: "query",
    rows: state.id || state.text?.length < SHORT ? 2 : 5,
    "aria-label": "Query text",
    placeholder: "Paste a text, or drop a file anywhere on this page",
    autofocus: !subject,
    "data-draft": `query ${subject}`,
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  });
  box.value = state.text ?? "";
  const picker = filePicker({}, ([{ file }]) => searchFile(file));
  const submit = async () => {
    if (!box.value.trim() && state.id) return go({ id: state.id, ...takeFilters(state) });
    if (!box.value.trim()) throw new Error("Paste some text first, or choose a file.");
    forgetDraft(box);
    go({ ...(await withText(box.value)), ...takeFilters(state), kind: state.kind, file: box.value === state.text && state.file });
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
