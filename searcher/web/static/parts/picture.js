// Draws two concept graphs, a column each. Arcs join related concepts of one text, boxes hold its groups,
// and lines across join the concepts that the texts share or that are most strongly related.

import { html, shortened, svg } from "../dom.js";

const [ROW, GAP] = [25, 9];
const WIDE = { width: 700, margin: 48, span: 215, letters: 26 };
const NARROW = { width: 380, margin: 6, span: 152, letters: 16 };
const KEY = [["same", "in both texts"], ["linked", "related across them, from 0 to 1"], ["arc", "related within one text"]];

export function conceptPicture(left, right, links) {
  if (!left.groups.length || !right.groups.length) return html("p", { class: "empty" }, "One of the texts names no concept.");
  const size = innerWidth < 600 ? NARROW : WIDE;
  const { width, margin, span } = size;
  const [ours, theirs] = [column(left, false, size), column(right, true, size)];
  const shared = [...ours.rows.keys()].filter((concept) => theirs.rows.has(concept));
  const across = (a, b, kind, strength) => {
    if (!ours.rows.has(a) || !theirs.rows.has(b)) return null;
    const [x1, y1, x2, y2] = [margin + span, ours.rows.get(a), width - margin - span, theirs.rows.get(b)];
    return [
      svg("path", { class: `across ${kind}`, d: `M${x1} ${y1}C${width / 2} ${y1} ${width / 2} ${y2} ${x2} ${y2}` },
        svg("title", {}, a === b ? a : `${a} ~ ${b}`)),
      strength && svg("text", { class: "strength", x: x1 + 12, y: y1 - 4 }, strength.toFixed(2)),
    ];
  };
  const description = [...shared, ...links.map((link) => `${link.concept_a} with ${link.concept_b}`)].join("; ");
  return html("div", { class: "picture" }, svg("svg",
    { viewBox: `0 0 ${width} ${Math.max(ours.height, theirs.height)}`, role: "img", "aria-label": `Linked concepts: ${description}` },
    shared.map((concept) => across(concept, concept, "same")),
    links.map((link) => across(link.concept_a, link.concept_b, "linked", link.relatedness)),
    ours.shapes, theirs.shapes,
  ), key());
}

const key = () => html("p", { class: "quiet key" },
  KEY.map(([kind, meaning]) => html("span", {},
    svg("svg", { viewBox: "0 0 24 8", "aria-hidden": "true" }, svg("path", { class: kind === "arc" ? kind : `across ${kind}`, d: "M0 4H24" })), meaning)),
  html("span", {}, "A box holds one theme. A larger dot is more central to its text."),
);

function column({ groups, edges }, isRight, { width, margin, span, letters }) {
  const x = (offset) => (isRight ? width - offset : offset);
  const [rows, boxes, nodes] = [new Map(), [], []];
  let top = GAP;
  for (const group of groups) {
    if (group.length > 1) {
      const corner = Math.min(x(margin + 8), x(margin + span - 8));
      boxes.push(svg("rect", { class: "group", x: corner, y: top, width: span - 16, height: ROW * group.length, rx: 8 }));
    }
    for (const { concept, centrality } of group) {
      const y = top + ROW / 2;
      rows.set(concept, y);
      nodes.push(
        svg("circle", { cx: x(margin + span), cy: y, r: 2.5 + 5 * centrality }, svg("title", {}, `Centrality ${centrality}`)),
        svg("text", { x: x(margin + span - 15), y: y + 4, "text-anchor": isRight ? "start" : "end" },
          shortened(concept, letters), svg("title", {}, concept)),
      );
      top += ROW;
    }
    top += GAP;
  }
  const arcs = edges.map(({ concept_a, concept_b }) => {
    const [y1, y2, side] = [rows.get(concept_a), rows.get(concept_b), x(margin + 8)];
    const bulge = x(margin - Math.min(Math.abs(y2 - y1) / 4, margin));
    return svg("path", { class: "arc", d: `M${side} ${y1}C${bulge} ${y1} ${bulge} ${y2} ${side} ${y2}` });
  });
  return { rows, height: top, shapes: [boxes, arcs, nodes] };
}
