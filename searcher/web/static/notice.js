// The bar that says how an action went.

const notice = document.getElementById("notice");

export function notify(...content) {
  notice.className = "";
  notice.replaceChildren(...content);
}

/** A handler that clears what the last action left, ignores a double click, and shows a failure. */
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
