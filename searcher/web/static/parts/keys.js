// Builds the buttons of a view in which one key decides what is on screen.

import { button, html } from "../dom.js";
import { reporting } from "../notice.js";

/** Returns a button that any of these keys, which spaces separate, also presses. */
export const keyButton = (text, keys, onclick, attributes) =>
  button([text, html("kbd", { class: "hint", "aria-hidden": "true" }, keys[0])], onclick, { "aria-keyshortcuts": keys, ...attributes });

/**
 * Returns a wrapper for a view's actions. Once one starts, the others are ignored, since they would be about
 * something that is not on screen yet. An action that fails, or returns false, frees them again.
 */
export function oneAtATime() {
  let isTaken = false;
  return (action) => (event) => {
    if (event.detail) event.currentTarget.blur(); // after a click, Space should scroll and not decide again
    return isTaken || reporting(async () => {
      isTaken = true;
      let isDone = false;
      try {
        isDone = await action();
      } finally {
        isTaken = isDone;
      }
    })(event);
  };
}
