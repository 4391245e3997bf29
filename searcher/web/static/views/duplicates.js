// The view that lists the groups of copies, and shows each side by side: keep one, or mark them as different.

import { addressOf, go, refresh } from "../address.js";
import { button, counted, empty, html, nameOf, percent, quiet, shortened, titled } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting, saveDecision } from "../notice.js";
import { cardLink, cardsOf, citationOf, originalButton, removeButton, sourceLine } from "../parts/cards.js";
import { downloads, downloadsOf, LISTS } from "../parts/download.js";
import { kindChips } from "../parts/filters.js";
import { keyButton, oneAtATime } from "../parts/keys.js";
import { pager, startOf } from "../parts/paging.js";
import { pane } from "../parts/pane.js";
import { change, look, withQuery } from "../server.js";
import { overlapsView } from "./overlaps.js";

const [PAGE, LISTED_MEMBERS, SHOWN_MEMBERS] = [25, 5, 9];
const KINDS = new Map([["", "Copies"], ["decided", "Decided"], ["reworded", "Reworded"], ["passages", "Shared passages"]]);
const decidedHere = []; // an id from each of this tab's decisions, so that Undo leaves a colleague's alone

export async function duplicatesView(state) {
  const kind = KINDS.has(state.kind) ? state.kind : "";
  const frame = (...content) => titled("Duplicates", null, kindChips({ view: "duplicates", kind }, KINDS), content);
  if (kind === "decided") return frame(await decisionList(state));
  if (kind) return overlapsView(state, frame);
  const groups = await look("api/v1/duplicates/groups");
  const waiting = groups.filter(({ confirmed }) => !confirmed);
  // An address names a group by one of its members, since a decision renumbers the groups.
  const at = waiting.findIndex(({ members }) => members.some(({ id }) => id === state.group));
  return at < 0 ? frame(libraryPanel(groups), await groupList(state, waiting, groups.length)) : review(waiting, at);
}

const idsOf = (group) => group.members.map(({ id }) => id);

const stateOf = (group) => ({ view: "duplicates", group: group?.members[0].id });

const reasonOf = ({ matched, score }) => `Same ${matched.map((field) => ({ doi: "DOI", text: `text (${percent(score)})` })[field] ?? field).join(", ")}`;

function libraryPanel(groups) {
  const copies = groups.reduce((sum, { members }) => sum + members.length - 1, 0);
  const rows = () => groups.flatMap((group) => idsOf(group).map((id, at) => ({ group: group.number, id, keep: !at, confirmed: group.confirmed })));
  return groups.length > 0 && html("div", { class: "card library" },
    html("div", { class: "row" }, html("h2", {}, `The clean library: ${counted(info.documents - copies, "record")}`),
      html("span", { class: "actions" }, downloadsOf("library", "api/v1/duplicates/library", LISTS))),
    html("p", { class: "quiet" }, "It has one record of each group, with its gaps filled from the others: the one that you keep, or else the fullest. Nothing leaves the index."),
    html("div", { class: "row groups" }, `The list of ${counted(groups.length, "group")}`, html("span", { class: "actions" }, downloads("duplicates", rows))),
  );
}

/** Returns each distinct title once, above the sources of the documents that have it. */
function memberLines(ids, cards) {
  const listed = ids.slice(0, LISTED_MEMBERS).map((id) => cards.get(id) ?? { id });
  const namesakes = Map.groupBy(listed, (card) => nameOf(card).toLowerCase().replace(/[\p{P}\s]/gu, ""));
  return [
    [...namesakes.values()].map((own) => html("div", {}, nameOf(own[0]), own.map(sourceLine))),
    ids.length > LISTED_MEMBERS && html("div", { class: "quiet" }, `and ${ids.length - LISTED_MEMBERS} more`),
  ];
}

async function groupList(state, waiting, total) {
  if (!waiting.length) return empty(total ? "You have decided every group." : "None found.");
  const start = startOf(state, waiting.length);
  const shown = waiting.slice(start, start + PAGE);
  const cards = await cardsOf(shown.flatMap((group) => idsOf(group).slice(0, LISTED_MEMBERS)));
  return [
    html("h2", {}, `${counted(waiting.length, "group")} to check`),
    html("ul", { class: "cards", id: "groups" }, shown.map((group) => html("li", { class: "card" },
      html("a", { class: "pair", href: addressOf(stateOf(group)) }, memberLines(idsOf(group), cards)), html("p", { class: "quiet" }, reasonOf(group))))),
    pager({ ...state, group: null }, start, PAGE, waiting.length),
  ];
}

async function decisionList(state) {
  const decisions = (await look("api/v1/duplicates/decisions")).reverse();
  if (!decisions.length) return empty("Nothing has been decided yet.");
  const start = startOf(state, decisions.length);
  const shown = decisions.slice(start, start + PAGE).map((each) => ({ ...each, named: [...each.ids, ...each.others] }));
  const cards = await cardsOf(shown.flatMap(({ named }) => named.slice(0, LISTED_MEMBERS)));
  // The server takes back the latest decision about an id, so one that is overruled waits its turn.
  const ownId = (at) => shown[at].named.find((id) => !decisions.slice(0, start + at).some(({ ids, others }) => ids.includes(id) || others.includes(id)));
  return [
    html("ul", { class: "cards", id: "decisions" }, shown.map(({ verdict, named, others }, at) => html("li", { class: "card" },
      html("div", { class: "pair" }, memberLines(named, cards)),
      html("div", { class: "row" }, verdict === "same" ? "The same, and the first is kept" : others.length ? "The first is no copy of the others" : "All different",
        !info.read_only && ownId(at) && html("span", { class: "actions" }, button("Undo", reporting(() => undo(ownId(at)).then(refresh)), { class: "small" })))))),
    pager(state, start, PAGE, decisions.length),
  ];
}

async function undo(id) {
  const undone = await change("DELETE", withQuery("api/v1/duplicates/decisions/latest", { id }));
  if (decidedHere.includes(id)) decidedHere.splice(decidedHere.lastIndexOf(id), 1);
  notify(`Took back “${undone.verdict === "same" ? "keep this one" : "different"}”.`);
  return undone;
}

async function review(waiting, at) {
  const [group, once] = [waiting[at], oneAtATime()];
  const ids = idsOf(group);
  const pairs = await Promise.all(ids.slice(1, SHOWN_MEMBERS).map((id_b) => look("page/differences", { id_a: ids[0], id_b })));
  const versions = [pairs[0][0], ...pairs.map(([, other]) => other)];
  const show = (state) => section.isConnected && go(state, { replace: true, isNew: true });
  const name = `“${shortened(nameOf(versions[0].card), 60)}”`;
  /** Returns the state to show once this document has left the group: the rest, while they are still a group. */
  const without = (id) => (ids.length > 2 ? { view: "duplicates", group: ids.find((other) => other !== id) } : stateOf(waiting[at + 1]));
  const decide = (verdict, named, done, following = stateOf(waiting[at + 1])) => once(() => saveDecision(`copies ${ids[0]}`, `the decision about ${name}`, async () => {
    await change("POST", "api/v1/duplicates/decisions", { verdict, ids: named });
    decidedHere.push(named[0]);
    notify(done);
    show(following);
  }));
  const actions = (card, place) => [
    originalButton(card),
    removeButton(card, () => show(without(card.id))),
    !info.read_only && [
      ids.length > 2 && button("Not a copy", decide("different", [card.id], `Took one out of ${name}.`, without(card.id)), { class: "small" }),
      keyButton("Keep this one", String(place + 1), decide("same", [card.id, ...ids.filter((id) => id !== card.id)], `Kept one of ${name}.`), { class: "small" }),
    ],
  ];
  const step = (text, key, to) => keyButton(text, key, () => show(stateOf(waiting[to])), { id: `step-${key}`, class: "small", disabled: !waiting[to] });
  const takeBack = once(async () => {
    show({ view: "duplicates", group: (await undo(decidedHere.at(-1))).ids[0] });
    return true;
  });
  const section = html("section", { class: "wide", "data-title": "Duplicates" },
    html("div", { class: "row" },
      html("a", { href: addressOf({ view: "duplicates", start: at - (at % PAGE) }) }, "← All groups"),
      quiet(`${at + 1} of ${waiting.length} · ${counted(ids.length, "document")} · ${reasonOf(group)}`),
      html("span", { class: "actions" },
        !info.read_only && [
          keyButton(ids.length > 2 ? "All different" : "Different", "d", decide("different", ids, `Marked as different: ${name}.`), { class: "small" }),
          keyButton("Undo", "u", takeBack, { class: "small", disabled: !decidedHere.length }),
        ],
        step("Previous", "p", at - 1), step("Next", "n", at + 1)),
    ),
    html("div", { class: "sides copies" }, versions.map((side, place) => pane(nameOf(side.card),
      [cardLink(side.card), !place && quiet("kept by default"), sourceLine(side.card), html("div", { class: "quiet" }, citationOf(side.metadata))], side, actions(side.card, place)))),
    ids.length > SHOWN_MEMBERS && empty(`A decision also covers the ${ids.length - SHOWN_MEMBERS} that are not shown.`),
    html("p", { class: "quiet key" }, html("mark", { class: "difference" }, "differs from the first (in the first: from the second)")),
  );
  return section;
}
