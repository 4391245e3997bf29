// Shows how far a screening has come: its counts, its recall curve, when to stop, and its downloads.

import { addressOf } from "../address.js";
import { counted, html, quiet, svg } from "../dom.js";
import { info } from "../info.js";
import { changesMade, fetchWhole, withQuery } from "../server.js";
import { downloads, downloadsOf, LISTS } from "./download.js";
import { importButton } from "./sheets.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM, EDGE] = [320, 170, 34, 22, 8];

export function progressPanel(progress, about) {
  const { total, read, included, excluded, skipped, duplicates, excluded_in_bulk, verdict } = progress;
  const listed = (count, words, label) => html("a", { href: addressOf({ view: "collection", where: `label:${label}*` }) }, `${count.toLocaleString("en")} ${words}`);
  const fetched = async (path) => (await changesMade().then(() => fetchWhole(`api/v1/screening/${path}`))).json();
  const offer = (what, ...buttons) => html("div", { class: "row" }, what, html("span", { class: "actions" }, buttons));
  return [
    html("h2", {}, `${read.toLocaleString("en")} of ${counted(total, "record")} read`),
    html("p", { class: "tally" }, listed(included, "included", "include"), " · ", listed(excluded, "excluded", "exclude"), skipped > 0 && [" · ", listed(skipped, "skipped", "skip")]),
    recallCurve(progress),
    html("p", { class: "verdict" }, verdict),
    duplicates > 0 && html("p", {}, quiet(`${counted(duplicates, "duplicate")} not shown.`)),
    excluded_in_bulk > 0 && html("p", {}, quiet(`The test does not count ${counted(excluded_in_bulk, "record")} excluded in bulk.`)),
    included > 0 && offer("The included", downloadsOf("included", withQuery("api/v1/duplicates/library", { where: "label:include*" }), LISTS)),
    read > 0 && [offer("All decisions", downloads("decisions", () => fetched("decisions"))), offer("PRISMA counts", downloads("prisma", () => fetched("prisma")))],
    read < total && offer("The next 20", downloadsOf("screening", withQuery("api/v1/screening/sheet", { about: about || null })), !info.read_only && importButton()),
  ];
}

/** Draws the number of includes found against the number of records read. It flattens as they run out. */
function recallCurve({ total, read, found_at }) {
  const x = (records) => LEFT + ((WIDTH - LEFT - EDGE) * records) / Math.max(total, 1);
  const y = (found) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - EDGE) * found) / Math.max(found_at.length, 1);
  const steps = found_at.map((records, before) => `H${x(records)}V${y(before + 1)}`).join("");
  const caption = (text, left, top, anchor) => svg("text", { x: left, y: top, "text-anchor": anchor }, text);
  return svg("svg", { class: "curve", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `Recall curve: ${found_at.length} included in ${read} read` },
    svg("path", { class: "axes", d: `M${x(0)} ${EDGE}V${y(0)}H${x(total)}` }),
    svg("path", { class: "found", d: `M${x(0)} ${y(0)}${steps}H${x(read)}` }),
    svg("circle", { cx: x(read), cy: y(found_at.length), r: 3.5 }),
    found_at.length > 0 && caption(found_at.length, LEFT - 6, EDGE + 4, "end"),
    caption(0, LEFT - 6, y(0) + 4, "end"),
    caption("includes found, by records read", LEFT, HEIGHT - 5, "start"),
    caption(total.toLocaleString("en"), x(total), HEIGHT - 5, "end"),
  );
}
