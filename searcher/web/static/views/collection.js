// The view that lists the documents without a query.

import { addressOf, go } from "../address.js";
import { button, counted, empty, failure, html, titled } from "../dom.js";
import { info } from "../info.js";
import { reporting } from "../notice.js";
import { cardActions, cardItem, removeButton } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { setExamples } from "../parts/examples.js";
import { filters, whereOf } from "../parts/filters.js";
import { pager, startOf } from "../parts/paging.js";
import { look, withQuery } from "../server.js";

const [PAGE, MAX_EXAMPLES] = [25, 10_000];

export const collectionView = async (state) => titled("Collection",
  !info.read_only && html("a", { class: "button", href: addressOf({ view: "add" }) }, "Add documents"),
  filters(state),
  await documents(state).catch(failure),
);

async function documents(state) {
  const [where, start] = [await whereOf(state), startOf(state)];
  const { total, cards } = await look(withQuery("api/v1/cards", { where, start, count: PAGE }));
  if (!total) return empty("No document passes these filters.");
  const ids = () => look(withQuery("api/v1/ids", { where }));
  const asExamples = reporting(async () => {
    await setExamples((await ids()).map((id) => [id, "like"]));
    go({ view: "examples" });
  });
  return [
    html("div", { class: "row" }, counted(total, "document"), html("span", { class: "actions" },
      where && total <= MAX_EXAMPLES && button("Use as examples", asExamples, { class: "small" }),
      downloads("documents", async () => (await ids()).map((id) => ({ id }))),
    )),
    html("ul", { class: "cards", id: "documents" }, cards.map((card) =>
      cardItem(card, html("div", { class: "row" }, html("span", { class: "actions" }, cardActions(card), removeButton(card)))))),
    pager(state, start, PAGE, total),
  ];
}
