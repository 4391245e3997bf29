// The view that draws the groups as islands, and lists the members of the chosen one.

import { addressOf, go, numberIn, refresh } from "../address.js";
import { button, counted, empty, html, nameOf, quiet, svg } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { captions } from "../parts/captions.js";
import { cardLink, cardsOf } from "../parts/cards.js";
import { downloads } from "../parts/download.js";
import { showMore } from "../parts/paging.js";
import { change, look, withQuery } from "../server.js";

const [SIZE, MARGIN, COLOURS, PAGE, MAX_GROUPS, FONT_PIXELS, FEW_POINTS] = [1000, 50, 8, 100, 1000, 12, 12];

export async function mapView(state) {
  const most = Math.min(info.documents, MAX_GROUPS);
  const k = state.k ? numberIn(state.k, 1, most) : null;
  const { islands, chosen } = await look(withQuery("api/v1/map", { k, member: state.group || null }));
  // A link names a group by its most typical document, since numbers change with the index.
  const linkTo = (island) => addressOf({ view: "map", k, group: island?.points[0].id, named: island?.name });
  return html("section", { class: "wide map", "data-title": chosen?.name ?? "Map" },
    drawing(islands, chosen, linkTo),
    html("aside", {}, chosen ? await members(state, chosen, linkTo(null)) : [
      (state.group || state.cluster) && empty("That group is no longer there: the collection has changed."),
      sizeForm(islands.length, most),
      html("ul", { class: "plain" }, islands.map((island) => html("li", { class: colourOf(island) },
        html("span", { class: "swatch" }), `${island.number} `, html("a", { href: linkTo(island) }, island.name), quiet(` (${island.size})`),
      ))),
      html("div", { class: "row" },
        !info.read_only && button("Use as labels", reporting(() => labelByGroup(k)), { class: "small" }),
        downloads("groups", () => look(withQuery("api/v1/clusters", { k }))),
      ),
    ]),
  );
}

function sizeForm(count, most) {
  const size = html("input", { type: "number", min: 1, max: most, required: true, value: count, id: "k" });
  const onsubmit = reporting(() => {
    if (!size.validity.valid) throw new Error(`Choose a whole number of groups, from 1 to ${most.toLocaleString("en")}.`);
    go({ view: "map", k: size.valueAsNumber });
  });
  return html("form", { class: "row", novalidate: true, onsubmit }, html("label", { for: "k" }, "Groups"), size, html("button", {}, "Regroup"));
}

async function labelByGroup(k) {
  if (!confirm("Give every document its group's name as its label? Labels that you set yourself stay.")) return;
  notify(`Labelled ${counted((await change("POST", "api/v1/labels/cluster", { k })).length, "document")}. Labels has a button to undo it.`);
  refresh();
}

async function members(state, { name, ids, number }, back) {
  const top = numberIn(state.top, PAGE);
  const cards = await cardsOf(ids.slice(0, top));
  return [
    html("a", { href: back }, "← All groups"),
    html("h1", {}, name),
    state.named && state.named !== name && empty(`The groups have changed. This one now holds the most typical document of “${state.named}”.`),
    html("div", { class: "row" }, quiet(`${counted(ids.length, "document")}, the most typical first`),
      downloads("group", () => ids.map((id) => ({ id, cluster: number, name })))),
    html("ul", { class: "plain", id: "members" }, [...cards.values()].map((card) => html("li", {}, cardLink(card, { id: card.id })))),
    top < ids.length && showMore(state, 2 * top, "members"),
  ];
}

const colourOf = (island) => `colour-${(island.number - 1) % COLOURS}`;

function drawing(islands, chosen, linkTo) {
  const points = islands.flatMap((island) => island.points);
  const r = Math.min(Math.max(150 / Math.sqrt(points.length), 2), 13);
  const centreOf = ({ points: [{ x, y }] }) => ({ x: x * SIZE, y: y * SIZE });
  const radiusOf = ({ points: own }) => 2 * r + SIZE * Math.hypot(own.at(-1).x - own[0].x, own.at(-1).y - own[0].y);
  // A small island's caption goes below it, because in the middle it would hide a point.
  const anchor = (island) => ({ ...centreOf(island), y: centreOf(island).y + (island.points.length < FEW_POINTS) * radiusOf(island) });
  const ys = islands.flatMap((island) => [-1, 1].map((side) => centreOf(island).y + side * radiusOf(island)));
  const [top, width] = [Math.min(...ys) - MARGIN, SIZE + 2 * MARGIN];
  const height = Math.max(...ys) + MARGIN - top;
  const scale = Math.min(Math.min(innerWidth < 736 ? innerWidth : 0.62 * innerWidth, 800) / width, (innerHeight - 96) / height);
  return svg("svg", { viewBox: `${-MARGIN} ${top} ${width} ${height}`, role: "group", "aria-label": "Map of the groups" },
    islands.map((island) => svg("g", { class: `${colourOf(island)}${chosen && chosen.number !== island.number ? " dimmed" : ""}` },
      svg("ellipse", { cx: centreOf(island).x, cy: centreOf(island).y, rx: radiusOf(island), ry: radiusOf(island) }),
      island.points.map((point) =>
        svg("circle", { cx: point.x * SIZE, cy: point.y * SIZE, r, onclick: () => go({ id: point.id }) }, svg("title", {}, nameOf(point)))),
    )),
    captions(islands, FONT_PIXELS / scale, anchor, linkTo, [-MARGIN, SIZE + MARGIN]),
  );
}
