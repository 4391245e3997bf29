// Builds the panel that chooses a measure, retrains it, or goes back to the previous one.

import { refresh } from "../address.js";
import { button, counted, html, percent, quiet } from "../dom.js";
import { info } from "../info.js";
import { notify, reporting } from "../notice.js";
import { change, look } from "../server.js";

export async function measurePanel(hasRatings) {
  const { measures, earlier } = await look("api/v1/measures");
  const described = new Map(measures.map(({ name, description }) => [name, description.replace(/ (Options|Variants|With|It needs)\b.*/, "")]));
  if (!described.has(info.measure)) described.set(info.measure, info.measure.endsWith("(trained)") ? "Fitted to ratings." : "");
  const description = quiet(described.get(info.measure));
  const select = html("select", { id: "measure", "aria-label": "Measure", onchange: () => (description.textContent = described.get(select.value)) },
    [...described.keys()].map((name) => html("option", { selected: name === info.measure }, name)));
  const using = (method, path, body) => reporting(async () => {
    await change(method, path, body?.());
    refresh();
  });
  const choose = using("PUT", "api/v1/measure", () => ({ measure: select.value }));
  const outcome = html("div", { id: "outcome", role: "status" });
  const retrain = reporting(async () => {
    outcome.replaceChildren("Training…");
    const trial = await change("POST", "api/v1/retrain", {}).finally(() => outcome.replaceChildren());
    if (trial.verdict !== "better") {
      return outcome.append(html("p", {}, inWords(trial)), button("Use it anyway", using("POST", "api/v1/retrain", () => ({ regardless: true }))));
    }
    notify(inWords(trial));
    refresh();
  });
  return html("div", { class: "card" },
    html("h2", {}, `Measure in use: ${info.measure}`),
    info.read_only ? html("p", {}, description) : [
      html("div", { class: "row" }, select, button("Use", (event) => select.value !== info.measure && choose(event)), description),
      html("div", { class: "row" },
        button("Retrain", retrain, { class: "primary", disabled: !hasRatings }),
        earlier && button(`Go back to ${earlier}`, using("POST", "api/v1/measure/undo")),
        quiet("Retraining learns from your ratings, and is kept only if it helps."),
      ),
      outcome,
    ],
  );
}

function inWords({ verdict, ratings, needed, retrained, in_use }) {
  if (verdict === "too few") {
    return `There are too few ratings to tell whether retraining helps, so nothing was changed. That takes at least ${needed}, of several new queries and with several of each kind, and you have ${ratings}.`;
  }
  const opening = {
    better: "Retraining helped, and the new model is in use.",
    same: "Retraining made no difference, so nothing was changed.",
    worse: "Retraining did worse, so nothing was changed.",
  }[verdict];
  return `${opening} On ${counted(ratings, "rating")} of queries that it had not seen, it put the more alike pair first ${percent(retrained)} of the time, against ${percent(in_use)} for ${info.measure}.`;
}
