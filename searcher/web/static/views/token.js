// The view that asks for the token. The browser keeps it for every tab.

import { refresh } from "../address.js";
import { html } from "../dom.js";
import { reporting } from "../notice.js";

export function tokenView() {
  const token = html("input", { type: "password", id: "token", autofocus: true, required: true, autocomplete: "off" });
  const onsubmit = reporting(() => {
    localStorage.token = token.value.trim().replace(/[^!-~]/g, "?"); // a header takes only ASCII
    refresh();
  });
  const prompt = localStorage.token ? "That token is wrong, or has been changed. Enter the server's token" : "This server needs its token";
  return html("form", { class: "row", onsubmit }, html("label", { for: "token" }, prompt), token, html("button", {}, "Open"));
}
