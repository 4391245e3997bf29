// Builds the controls that move through a long list.

import { addressOf, go, numberIn } from "../address.js";
import { button, html, quiet } from "../dom.js";

export const startOf = (state, total = Infinity) => numberIn(state.start, 0, Math.max(total - 1, 0));

export function pager(state, start, size, total) {
  const link = (text, to) => html("a", { id: to < start ? "previous" : "next", href: addressOf({ ...state, start: to }) }, text);
  const [first, last, all] = [Math.min(start + 1, total), Math.min(start + size, total), total].map((n) => n.toLocaleString("en"));
  return (total > size || start > 0) && html("div", { class: "row pager" },
    start > 0 && link("← Previous", Math.max(start - size, 0)),
    quiet(first === last ? first : `${first} to ${last}`, ` of ${all}`),
    start + size < total && link("Next →", start + size),
  );
}

/** Returns the button that lengthens the view. `list` is the id of the list, whose first new item then gets the focus. */
export const showMore = (state, top, list) => button("Show more", () => go({ ...state, top }, { replace: true }), { "aria-controls": list });
