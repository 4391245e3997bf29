// The view that ranks the collection by the user's examples.

import { refresh } from "../address.js";
import { button, counted, empty, failure, html, titled } from "../dom.js";
import { offerUndo, reporting } from "../notice.js";
import { cardLink, cardsOf, originalButton } from "../parts/cards.js";
import { exampleButton, examples, exampleSides, setExamples } from "../parts/examples.js";
import { filters, whereOf } from "../parts/filters.js";
import { findHits, hitList, topOf } from "../parts/hits.js";
import { fetchWhole } from "../server.js";

const OPEN_UP_TO = 8;

export async function examplesView(state) {
  const cards = await cardsOf(examples.keys());
  const { like, unlike } = exampleSides(cards);
  const listed = (ids, side) => ids.length > 0 && html("details", { open: ids.length <= OPEN_UP_TO },
    html("summary", {}, `${side} ${counted(ids.length, "example")}`),
    html("ul", { class: "plain", id: side }, ids.map((id) => html("li", { class: "line" },
      html("span", {}, cardLink(cards.get(id))), html("span", { class: "actions" }, exampleButton("Take out", cards.get(id), null))))),
  );
  return titled("Examples", cards.size > 0 && button("Clear", reporting(() => clear([...examples].filter(([id]) => cards.has(id)))), { class: "small" }),
    listed(like, "Like"),
    listed(unlike, "Unlike"),
    like.length
      ? [filters(state), await ranking(state, { like, unlike }).catch(failure)]
      : empty("Press “Example” on a few hits or documents of the kind that you want. The rest of the collection is then ranked here by them."),
  );
}

async function clear(sides) {
  if (!confirm(`Take out all ${counted(sides.length, "example")}?`)) return;
  await setExamples(sides.map(([id]) => [id, null]));
  offerUndo(`Took out ${counted(sides.length, "example")}.`, () => setExamples(sides).then(refresh));
  refresh();
}

async function ranking(state, sides) {
  const asked = { ...sides, where: await whereOf(state) };
  const { hits } = await findHits("api/v1/search", { ...asked, top: topOf(state), explain: true });
  return hitList(state, hits, {
    opens: ({ hit }) => ({ ...state, id: hit.nearest_example, hit: hit.id }),
    actions: ({ card }) => [originalButton(card), exampleButton("Like these", card, "like"), exampleButton("Not like these", card, "unlike")],
    rows: async () => (await fetchWhole("api/v1/search", { ...asked, top: null })).json(),
  }) || empty("No other document passes.");
}
