// Shows the view that the address names.

import { addressOf, current, refresh } from "./address.js";
import { failure, html } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { info, refreshInfo } from "./info.js";
import { notify, reporting } from "./notice.js";
import { droppedFiles } from "./parts/dropped.js";
import { loadExamples } from "./parts/examples.js";
import { scrollToMatch } from "./parts/pane.js";
import { searchFile } from "./parts/query.js";
import { leave } from "./position.js";
import { leaveView } from "./server.js";
import { addView, offerFiles } from "./views/add.js";
import { collectionView } from "./views/collection.js";
import { documentView } from "./views/document.js";
import { duplicatesView } from "./views/duplicates.js";
import { examplesView } from "./views/examples.js";
import { labelsView } from "./views/labels.js";
import { mapView } from "./views/map.js";
import { pairView } from "./views/pair.js";
import { ratingsView } from "./views/ratings.js";
import { screenView } from "./views/screen.js";
import { searchView } from "./views/search.js";
import { sourcesView } from "./views/sources.js";
import { tokenView } from "./views/token.js";

// Each view's function, and its tab if that has another name.
const VIEWS = new Map(Object.entries({
  search: [searchView], collection: [collectionView], document: [documentView, "collection"], sources: [sourcesView], add: [addView, "sources"],
  duplicates: [duplicatesView], screen: [screenView], labels: [labelsView], examples: [examplesView], map: [mapView], ratings: [ratingsView],
}));

const main = document.getElementById("view");
let shownName = null;

async function show() {
  const signal = leaveView();
  main.ariaBusy = "true";
  const content = await current().then(viewOf).catch((error) => html("section", {}, failure(error)));
  if (!signal.aborted) display(content);
}

async function viewOf(state) {
  await refreshInfo();
  await loadExamples();
  const hasOnlySources = state.view === "sources" && info.format; // an emptied index can still restore what was dropped
  shownName = !info.documents && !hasOnlySources ? "add" : VIEWS.has(state.view) ? state.view : "search";
  const [view, tab = shownName] = VIEWS.get(shownName);
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash === addressOf({ view: tab }) ? "page" : null;
  if (state.held && !state.text) throw new Error("This browser no longer has that long query. Paste it, or choose its file, again.");
  return (state.hit ? pairView : view)(state);
}

function display(content) {
  const arrive = leave(main);
  main.replaceChildren(content);
  restoreDrafts(main);
  main.ariaBusy = "false";
  document.title = [content.dataset.title, "searcher"].filter(Boolean).join(" · ");
  arrive();
  main.querySelectorAll(".reading").forEach(scrollToMatch);
}

addEventListener("hashchange", (event) => {
  if (event.isTrusted) notify(); // a refresh keeps the notice of the action that caused it
  show();
});
addEventListener("locked", () => {
  leaveView();
  display(tokenView());
});
for (const name of ["changed", "focus"]) addEventListener(name, () => main.querySelector("#token") || refreshInfo().catch(console.warn));
document.getElementById("forget").addEventListener("click", () => {
  localStorage.removeItem("token");
  location.reload();
});
addEventListener("storage", (event) => event.key === "token" && refresh());
addEventListener("keydown", (event) => {
  // A key that is held down would act on one row after another, faster than anyone can read them.
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    document.querySelector("#query, #where")?.focus();
  } else if (!event.repeat && main.ariaBusy === "false") {
    main.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
  }
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", reporting(async (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  const files = await droppedFiles(event.dataTransfer);
  const isAdding = !info.read_only && ["add", "collection", "sources"].includes(shownName);
  if (!isAdding && files.length === 1 && !files[0].name.includes("/")) await searchFile(files[0].file);
  else if (info.read_only) throw new Error("A query is one file, and nothing can be added: this server is read-only.");
  else offerFiles(files, { isConfirmed: isAdding });
}));
show();
