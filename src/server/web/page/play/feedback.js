// The server finds the player's number, even past a lie.
import { counted, find, setText } from "../dom.js";
import { SearchView, written } from "./search.js";
import { move, start } from "./stage.js";

/** @type {Record<string, string>} */
const KEYS = { l: "lower", c: "correct", h: "higher", arrowleft: "lower", arrowright: "higher" };

const section = find("#feedback");
const mayLie = /** @type {HTMLInputElement} */ (find("#may-lie"));
const view = new SearchView();
find("header", section).after(view.element);
view.showBest(null);

let question = 0n;

/**
 * Reads an answer that the server has accepted, since its reply does not repeat it.
 * @param {string} line
 */
function answerIn(line) {
  const [last, before] = line
    .toLowerCase()
    .match(/[a-z]+/g)
    ?.reverse() ?? [""];
  if (before === "too") return ["high", "big"].includes(last) ? "lower" : "higher";
  return KEYS[last[0]] ?? "answered";
}

/** @param {string} guess */
function showQuestion(guess) {
  question = BigInt(guess);
  view.draw("Is your number higher or lower than", `${written(question)}?`);
}

for (const button of section.querySelectorAll("button")) {
  button.addEventListener("click", () => move(`FEEDBACK ${button.value}`));
}
mayLie.addEventListener("change", () => start(feedback));

/** @type {import("./stage.js").Game} */
export const feedback = {
  name: "feedback",
  command: () => `NEW feedback 1 100${mayLie.checked ? " lies=1" : ""}`,

  press(key) {
    if (KEYS[key]) move(`FEEDBACK ${KEYS[key]}`);
    return Boolean(KEYS[key]);
  },

  reset() {
    view.begin({ min: "1", max: "100", par: "–" });
    view.draw("Is your number higher or lower than", "…");
  },

  begin({ keys }) {
    view.begin(keys);
    mayLie.checked = view.lies > 0;
    const invitation = `Think of a number, ${written(keys.min)} to ${written(keys.max)}`;
    setText(find("#feedback-title"), keys.secret ? `Your number is ${written(keys.secret)}` : invitation);
    showQuestion(keys.guess);
  },

  apply({ status, keys, comment }, { line }) {
    if (status === "OVER") return { verdict: "The round is over", review: comment };
    view.attempts.push({ guess: question, answer: status === "SOLVED" ? "correct" : answerIn(line) });
    if (status === "ASK") {
      showQuestion(keys.guess);
      return null;
    }
    if (status === "IMPOSSIBLE") {
      view.draw("Your answers leave", "no number");
      return { verdict: view.lies > 0 ? "That is too many lies" : "That cannot be", review: comment };
    }
    view.lied = keys.lied?.split(",") ?? [];
    view.draw("Your number is", written(question));
    return { verdict: `Found in ${counted(Number(keys.attempts), "attempt")}`, review: comment };
  },
};
