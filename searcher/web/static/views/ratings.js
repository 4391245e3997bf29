// The view that lists the user's ratings, with the measure that can learn from them.

import { refresh } from "../address.js";
import { button, counted, empty, html, nameOf, quiet, shortened, titled } from "../dom.js";
import { info } from "../info.js";
import { reporting } from "../notice.js";
import { cardLink, cardsOf } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { measurePanel } from "../parts/measure.js";
import { pager, startOf } from "../parts/paging.js";
import { change, fetchWhole, look } from "../server.js";

const PAGE = 50;

/** Returns each pair's latest rating under the column names that `searcher judge --pairs` reads. */
async function tableRows() {
  const all = await (await fetchWhole("api/v1/ratings")).json();
  const latest = new Map(all.map(({ id_a, id_b, score, text }) => [JSON.stringify([id_a, id_b].sort()), { id_a, id_b, rating: score, text }]));
  return [...latest.values()].reverse();
}

export async function ratingsView(state) {
  const ratings = await look("api/v1/ratings/current");
  const start = startOf(state, ratings.length);
  const shown = ratings.slice(start, start + PAGE);
  const [cards, measure] = await Promise.all([cardsOf(shown.flatMap((each) => [each.id_a, each.id_b])), measurePanel(ratings.length > 0)]);
  const named = (id) => (cards.has(id) ? cardLink(cards.get(id)) : [nameOf({ id }), quiet(" (removed)")]);
  const takeBack = ({ id_a, id_b }) => reporting(async () => {
    await change("PUT", "api/v1/ratings", { id: id_a, hit_id: id_b, score: null });
    refresh();
  });
  return titled("Ratings", null,
    measure,
    ratings.length
      ? html("div", { class: "row" }, html("h2", {}, counted(ratings.length, "rating")), html("span", { class: "actions" }, downloads("ratings", tableRows)))
      : empty("No ratings yet. The thumbs beside a hit say whether it is like your query."),
    html("ul", { class: "cards", id: "ratings" }, shown.map((rating) => html("li", { class: "card line rated" },
      html("div", { class: "pair" }, html("div", {}, rating.text ? `“${shortened(rating.text, 90)}”` : named(rating.id_a)), html("div", {}, named(rating.id_b))),
      html("span", { class: "actions" },
        { 0: "Not alike", 1: "Alike" }[rating.score] ?? rating.score.toFixed(2),
        !info.read_only && button("Remove", takeBack(rating), { class: "small" }),
      ),
    ))),
    pager(state, start, PAGE, ratings.length),
  );
}
