// The view in which a reviewer reads the likeliest record, and includes, excludes or skips it.

import { go, refresh } from "../address.js";
import { empty, html, nameOf, quiet, shortened } from "../dom.js";
import { forgetDraft } from "../drafts.js";
import { info } from "../info.js";
import { notify, reporting, saveDecision } from "../notice.js";
import { cardLink, citationOf, fieldList } from "../parts/cards.js";
import { keyButton, oneAtATime } from "../parts/keys.js";
import { progressPanel } from "../parts/recall.js";
import { change, look, withQuery } from "../server.js";

const MAX_CHARACTERS = 20_000; // of a record that is a whole paper
const REMEMBERED = 200; // decisions that this tab can take back as its own
const DECISIONS = [["include", "Include", "i y"], ["exclude", "Exclude", "e n"], ["skip", "Skip", "s"]];
const PAST = { include: "Included", exclude: "Excluded", skip: "Skipped" };

const aboutKey = () => `about ${info.key}`;
const ownDecisions = () => JSON.parse(sessionStorage[`decided ${info.key}`] ?? "[]");
const keepOwnDecisions = (all) => (sessionStorage[`decided ${info.key}`] = JSON.stringify(all.slice(-REMEMBERED)));

export async function screenView(state) {
  const [[record], progress] = await Promise.all([
    look(withQuery("api/v1/screening/next", { about: localStorage[aboutKey()] || null })),
    look("api/v1/screening"),
  ]);
  const isNew = !progress.read && !progress.skipped;
  return html("section", { class: "wide screen", "data-title": "Screen" },
    html("div", {},
      isNew && introduction(),
      progress.can_stop && record && html("p", { class: "match banner" }, progress.verdict),
      record ? recordPane(record) : empty("Every record has been decided."),
      !info.read_only && controls(state, record, isNew),
    ),
    html("aside", {}, progressPanel(progress, localStorage[aboutKey()]), !isNew && aboutForm(false)),
  );
}

function introduction() {
  const hasOtherLabels = Object.keys(info.labels).length > 0;
  return [
    html("p", {}, "Include or exclude each record. The order learns from every decision, so that the relevant ones come early. ",
      hasOtherLabels && "A decision takes the place of the record's label."),
    aboutForm(!localStorage[aboutKey()]),
  ];
}

function aboutForm(isOpen) {
  const box = html("textarea", { rows: 2, maxlength: 2000, "aria-label": "What the review is about", "data-draft": "about" }, localStorage[aboutKey()]);
  const onsubmit = reporting(async () => {
    const about = box.value.trim();
    if (about) await look(withQuery("api/v1/screening/next", { about })); // a text that is refused is not kept
    localStorage[aboutKey()] = about;
    forgetDraft(box);
    go({ view: "screen" }, { isNew: true });
  });
  return html("details", { open: isOpen }, html("summary", {}, "Say what the review is about"),
    html("form", { onsubmit }, box, html("div", { class: "row" }, html("button", {}, "Use this description"))));
}

function recordPane({ id, title, text, metadata, marks, skipped }) {
  const letters = [...text.slice(0, 2 * MAX_CHARACTERS)].slice(0, MAX_CHARACTERS); // offsets count code points
  const titleEnd = title && text.startsWith(title) ? [...title].length : 0;
  const bodyStart = titleEnd + Math.max(letters.slice(titleEnd).findIndex((letter) => letter.trim()), 0);
  const body = marked(letters, marks, bodyStart, letters.length);
  const fields = Object.entries(metadata).filter(([name]) => !name.startsWith("_"));
  return html("article", { class: "whole record", "data-id": id },
    html("h1", { "aria-live": "polite" }, titleEnd ? marked(letters, marks, 0, titleEnd) : nameOf({ id, title })),
    html("p", { class: "quiet" }, citationOf(metadata), skipped && html("span", { class: "label" }, "skipped before")),
    html("div", { class: "reading" }, letters.slice(bodyStart).join("").trim() ? body : quiet("This record has only a title.")),
    letters.length === MAX_CHARACTERS && html("p", {}, "The start of ", cardLink({ id, title })),
    marks.length > 0 && html("p", { class: "quiet key" }, html("mark", { class: "for" }, "speaks for including it"), html("mark", { class: "against" }, "speaks against")),
    html("details", { class: "quiet" }, html("summary", {}, "All fields"), fieldList([["id", id], ...fields])),
  );
}

function marked(letters, marks, from, to) {
  let at = from;
  const upTo = (end) => letters.slice(at, (at = end)).join("");
  const inside = marks.filter(({ start, end }) => from <= start && end <= to);
  return [inside.map(({ start, end, kind }) => [upTo(start), html("mark", { class: kind }, upTo(end))]), upTo(to)];
}

function controls(state, record, isNew) {
  const [once, showNext] = [oneAtATime(), () => go(state, { isNew: true })];
  const decide = (decision) => saveDecision(`label ${record.id}`, `the decision about “${shortened(nameOf(record), 60)}”`, async () => {
    keepOwnDecisions([...ownDecisions(), await change("PUT", "api/v1/screening/decision", { id: record.id, decision })]);
    if (bar.isConnected) showNext();
  });
  const undo = async () => {
    const own = ownDecisions();
    const undone = await change("DELETE", withQuery("api/v1/screening/decisions/latest", { id: own.pop()?.id })).catch((error) => {
      if (error.status === 404) keepOwnDecisions(own); // it was taken back elsewhere
      throw error;
    });
    keepOwnDecisions(own);
    notify(`Took back “${undone.decision}” for “${shortened(nameOf(undone), 60)}”.`);
    bar.isConnected ? showNext() : refresh();
    return true;
  };
  const key = (id, name, keys, action, disabled) => keyButton(name, keys, once(action), { id, disabled });
  const last = ownDecisions().at(-1);
  const bar = html("div", { class: "decide" },
    html("div", { class: "keys" },
      DECISIONS.map(([decision, name, keys]) => key(decision, name, keys, () => decide(decision), !record)),
      key("undo", "Undo", "u", undo, isNew)),
    html("p", { class: "quiet last" }, last && !isNew && `${PAST[last.decision]}: ${nameOf(last)}`),
  );
  return bar;
}
