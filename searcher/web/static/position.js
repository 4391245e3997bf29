// Remembers scroll and focus in each view, so that Back, a filter or "Show more" keeps them.

const NARROWING = ["top", "label", "concept", "where", "k", "group", "named"];
const positions = new Map(JSON.parse(sessionStorage.positions ?? "[]"));
let shown = null;

function placeOf(hash) {
  const address = new URLSearchParams(hash?.slice(1));
  for (const key of NARROWING) address.delete(key);
  return String(address);
}

/** Saves the position in a view that is about to be replaced. Returns a function that restores the next one's. */
export function leave(view) {
  const here = { y: scrollY, focus: view.contains(document.activeElement) && document.activeElement.id };
  const stays = shown !== null && placeOf(shown) === placeOf(location.hash);
  if (shown !== null) positions.set(shown, here);
  shown = location.hash;
  const { y, focus } = stays ? here : positions.get(shown) ?? { y: 0 };
  return () => {
    (document.getElementById(focus) ?? view.querySelector("[autofocus]") ?? view).focus({ preventScroll: true });
    scrollTo(0, y);
  };
}

history.scrollRestoration = "manual";
addEventListener("pagehide", () => (sessionStorage.positions = JSON.stringify([[shown, { y: scrollY }]])));
