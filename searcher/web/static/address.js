// The state of the page lives after the # of its address, which is never sent to the server.

import { hold, recall } from "./held.js";

const MAX_TEXT = 5_000; // a longer query is kept in this browser, and the address names it

export async function current() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (state.held) state.text = await recall(state.held);
  return state;
}

/** Returns a state's one address. It is never a bare #, at which a browser jumps to the top. */
export function addressOf(state) {
  const given = Object.entries({ ...state, text: state.held ? null : state.text }).filter(([, value]) => value);
  const address = new URLSearchParams(given.length ? given : { view: "search" });
  address.sort();
  return `#${address}`;
}

export const refresh = () => dispatchEvent(new Event("hashchange"));

/** Shows a state. `isNew` says that it has another list than now, even if its address is the same. */
export function go(state, { replace = false, isNew = false } = {}) {
  const address = addressOf(state);
  if (isNew) history.replaceState(null, "");
  if (address === location.hash) refresh();
  else if (replace) location.replace(address);
  else location.hash = address;
}

/** Returns the state fields that make this text the query. */
export const withText = async (text) => (text.length > MAX_TEXT ? { text, held: await hold(text) } : { text });

export const subjectOf = (state) => (state.id ? { id: state.id } : { text: state.text });

/** Reads a whole number from an address, and clamps it, since anyone may have edited it. */
export const numberIn = (value, least, most = 1e9) => Math.min(Math.max(Math.trunc(value) || least, least), most);
