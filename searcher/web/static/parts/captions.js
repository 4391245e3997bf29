// Places the groups' names on the map. Each takes as many lines as fit beside the names of larger groups.

import { shortened, svg } from "../dom.js";

const [LETTERS, LEADING, LETTER_WIDTH] = [20, 1.2, 0.64];

/** Returns the captions. `size` is the font size and `anchor` gives a caption's middle, both in the map's units. */
export function captions(islands, size, anchor, linkTo, [left, right]) {
  const taken = [];
  const isFree = (box) => taken.every((other) => Math.abs(box.x - other.x) > box.w + other.w || Math.abs(box.y - other.y) > box.h + other.h);
  return islands.map((island) => {
    const parts = `${island.number} ${island.name}`.split(", ").map((part) => shortened(part, LETTERS));
    const wordings = [islands.length <= 15 && parts.slice(0, 2), parts.slice(0, 1), [String(island.number)]].filter(Boolean);
    const box = wordings.map((lines) => {
      const { x, y } = anchor(island);
      const w = (size * (LETTER_WIDTH * Math.max(...lines.map(widthOf)) + 0.5)) / 2;
      return { lines, x: Math.min(Math.max(x, left + w), right - w), y, w, h: (lines.length * size * LEADING) / 2 + 1 };
    }).find(isFree);
    if (!box) return null;
    taken.push(box);
    return svg("a", { href: linkTo(island), tabindex: -1 },
      svg("text", { "font-size": size, "stroke-width": size / 4, y: box.y - box.h - size / 4 },
        box.lines.map((line) => svg("tspan", { x: box.x, dy: size * LEADING }, line))),
    );
  });
}

/** Estimates a line's width in letters. Capitals and East Asian characters are wider. */
const widthOf = (line) => [...line].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1.7 : /[A-Zmw]/.test(letter) ? 1.3 : 1), 0);
