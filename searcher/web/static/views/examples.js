// The view that ranks the collection by the user's examples.

import { counted, empty, failure, html, titled } from "../dom.js";
import { cardLink, cardsOf, originalButton } from "../parts/cards.js";
import { exampleButton, examples, setExamples } from "../parts/examples.js";
import { filters, whereOf } from "../parts/filters.js";
import { findHits, hitList, topOf } from "../parts/hits.js";
import { fetchWhole } from "../server.js";

const OPEN_UP_TO = 8;

export async function examplesView(state) {
  const cards = await cardsOf(examples().keys());
  setExamples([...examples().keys()].filter((id) => !cards.has(id)), null);
  const [like, unlike] = ["like", "unlike"].map((side) => [...examples()].filter(([, own]) => own === side).map(([id]) => id));
  const listed = (ids, words) => ids.length > 0 && html("details", { open: ids.length <= OPEN_UP_TO },
    html("summary", {}, `${words} ${counted(ids.length, "example")}`),
    html("ul", { class: "plain" }, ids.map((id) => html("li", { class: "line" },
      html("span", {}, cardLink(cards.get(id))), html("span", { class: "actions" }, exampleButton("Take out", [id], null))))),
  );
  return titled("Examples", cards.size > 0 && exampleButton("Clear", [...cards.keys()], null),
    listed(like, "Like"),
    listed(unlike, "Unlike"),
    like.length
      ? [filters(state), await ranking(state, { like, unlike, where: whereOf(state) }).catch(failure)]
      : empty("Press “Example” on a few hits or documents of the kind that you want. The rest of the collection is then ranked here by them."),
  );
}

const ranking = async (state, asked) => hitList(state, (await findHits("api/v1/search", { ...asked, top: topOf(state), explain: true })).hits, {
  opens: ({ hit }) => ({ ...state, id: hit.nearest_example, hit: hit.id }),
  actions: ({ card }) => [originalButton(card), exampleButton("Like these", [card.id], "like"), exampleButton("Not like these", [card.id], "unlike")],
  rows: async () => (await fetchWhole("api/v1/search", { ...asked, top: null })).json(),
}) || empty("No other document passes.");
