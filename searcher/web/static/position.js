// Keeps scroll and focus while views are replaced. A new list starts at its top, Back returns to where
// the user was, and a list that is drawn again stays still. What has the focus is always in sight.

const NARROWING = ["top", "start", "label", "concept", "where", "k", "group", "named", "kind", "field"];
const CONTROLS = "a[href], button, input, select, textarea, summary";
const positions = new Map(JSON.parse(sessionStorage.positions ?? "[]")); // by entry of the history
let shown = null;

function differsOnlyIn(keys, ...hashes) {
  const [first, second] = hashes.map((hash) => String([...new URLSearchParams(hash.slice(1))].filter(([key]) => !keys.includes(key))));
  return first === second;
}

function currentEntry() {
  if (!history.state) history.replaceState(String(Math.random()), "");
  return { key: history.state, hash: location.hash };
}

/** Describes the focused control so that it, or the one that takes its place, can be found in the next view. */
function describeFocus(view) {
  const control = document.activeElement;
  if (control === view || !view.contains(control)) return null;
  const { top } = control.getBoundingClientRect();
  const extended = document.getElementById(control.getAttribute("aria-controls"));
  if (extended) return { top, list: extended.id, item: extended.children.length };
  const item = control.closest("[id] > li");
  return { top, id: control.id, text: control.textContent, list: item?.parentNode.id, item: item && [...item.parentNode.children].indexOf(item) };
}

function findFocus(view, { id, text, list, item }) {
  const items = document.getElementById(list)?.children;
  const controls = [...(items?.[Math.min(item, items.length - 1)] ?? view).querySelectorAll(CONTROLS)];
  return document.getElementById(id) ?? controls.find((each) => each.textContent === text) ?? (items && controls[0]);
}

function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Saves the position in a view that is about to be replaced. Returns a function that restores the next one's. */
export function leave(view) {
  const [left, here] = [shown, { y: scrollY, focus: describeFocus(view) }];
  const wasInSight = isInSight(document.activeElement);
  shown = currentEntry();
  if (left) positions.set(left.key, here);
  const isSameList = left && (left.hash === shown.hash ? left.key === shown.key : differsOnlyIn(["top"], left.hash, shown.hash));
  const isNarrowed = left && differsOnlyIn(NARROWING, left.hash, shown.hash);
  const { y, focus } = isSameList ? here : positions.get(shown.key) ?? { focus: isNarrowed && here.focus?.id && { id: here.focus.id } };
  return () => {
    const control = focus && findFocus(view, focus);
    if (control && control.tagName !== "SUMMARY") control.closest("details")?.setAttribute("open", "");
    scrollTo(0, y ?? 0);
    if (y === undefined) view.querySelector(".whole .match")?.scrollIntoView();
    if (control && isSameList && wasInSight) scrollBy(0, control.getBoundingClientRect().top - focus.top);
    const first = view.querySelector("[autofocus]");
    if (control && isInSight(control)) control.focus({ preventScroll: true });
    else if (first && !y) reveal(first);
    else view.focus({ preventScroll: true });
  };
}

/** Moves the focus to a control, and scrolls until all of its list item can be read. */
export function reveal(control) {
  control.focus({ preventScroll: true });
  if (control.matches("input")) control.select();
  control.closest("li")?.scrollIntoView({ block: "nearest" });
  control.scrollIntoView({ block: "nearest" });
}

history.scrollRestoration = "manual";
addEventListener("pagehide", () => (sessionStorage.positions = JSON.stringify([[shown?.key, { y: scrollY }]])));
