// Fills the bar that says how an action went.

const notice = document.getElementById("notice");

export function notify(...content) {
  notice.className = "";
  notice.replaceChildren(...content);
}

/** Wraps an event handler so that it clears the last notice, ignores a double click, and shows a failure. */
export const reporting = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  if (event?.detail > 1) return;
  notify();
  try {
    await action(event);
  } catch (error) {
    if (error.name === "AbortError") return;
    notify(error.message);
    notice.className = "error";
  }
};
