// The player finds the server's number.
import { counted, find } from "../dom.js";
import { bests } from "./progress.js";
import { note } from "./screen.js";
import { SearchView, written } from "./search.js";
import { move, phaseOf, start } from "./stage.js";

const section = find("#guess");
const input = /** @type {HTMLInputElement} */ (find("input", section));
const choices = /** @type {HTMLButtonElement[]} */ ([...find(".choices", section).children]);
const view = new SearchView();
find("header", section).after(view.element);

let chosenMax = "100";
let command = "";
/** The board of the round, if it is ranked. @type {string | null} */
let board = null;

/** @param {string} lead */
function draw(lead) {
  const [low, high] = view.range;
  view.showBest(board && bests.get(board));
  view.draw(lead, low === high ? written(low) : `${written(low)} to ${written(high)}`);
}

for (const choice of choices) {
  choice.addEventListener("click", () => start(guess, `NEW guess ${choice.value}`));
}
find("form", section).addEventListener("submit", (event) => {
  event.preventDefault();
  input.focus();
  // The page itself writes −1,000. It checks here since a refusal would spoil a strict task's round.
  const text = input.value.normalize("NFKC").trim().replace("−", "-");
  const digits = /^[-+]?(\d+|\d{1,3}([, ]\d{3})+)$/.test(text) && text.replace(/[, ]/g, "");
  if (!digits || (phaseOf(guess) !== "asked" && (BigInt(digits) < view.min || BigInt(digits) > view.max))) {
    input.select();
    return note(`Type a whole number from ${written(view.min)} to ${written(view.max)}.`);
  }
  move(`GUESS ${digits}`);
  input.value = "";
});

/** @type {import("./stage.js").Game} */
export const guess = {
  name: "guess",
  command: () => `NEW guess ${chosenMax}`,
  replay: () => command,

  press(key) {
    // The key then goes to the field as usual.
    if (/^[\d-]$/.test(key)) input.focus();
    return false;
  },

  reset() {
    input.value = "";
    view.begin({ min: "1", max: chosenMax, par: "–" });
    draw("It is somewhere from");
  },

  begin({ keys }) {
    view.begin(keys);
    const options = keys.lies ? ` lies=${keys.lies}` : keys.adaptive ? " adaptive" : "";
    command = `NEW guess ${keys.min} ${keys.max}${options}`;
    board = keys.ranked === "yes" ? `guess-${keys.lies ? "lies" : keys.max}` : null;
    for (const choice of choices) {
      const isChosen = keys.min === "1" && keys.max === choice.value && !options;
      choice.setAttribute("aria-pressed", String(isChosen));
      if (isChosen) chosenMax = choice.value;
    }
    // A phone's pad of digits has no minus sign.
    input.inputMode = view.min < 0n ? "text" : "numeric";
    draw(keys.lies ? `It may tell ${counted(view.lies, "lie")}. The number is from` : "It is somewhere from");
  },

  apply({ status, keys, comment }) {
    if (status === "OVER") {
      return {
        verdict: keys.secret ? `It was ${written(keys.secret)}` : "The round is over",
        review: comment,
      };
    }
    view.attempts.push({ guess: BigInt(keys.guess), answer: status.toLowerCase() });
    if (status !== "CORRECT") {
      const lead = view.isUnaided ? "The whole range is" : "That leaves";
      draw(`${status === "HIGHER" ? "Higher" : "Lower"} than ${written(keys.guess)}. ${lead}`);
      return null;
    }
    if (board && keys.best) bests.set(board, keys.best);
    view.lied = keys.lied?.split(",") ?? [];
    draw("The number was");
    const margin = Number(keys.attempts) - Number(keys.par);
    const review =
      margin === 0 ? "That is par." : `That is ${Math.abs(margin)} ${margin < 0 ? "under" : "over"} par.`;
    return { verdict: `Found in ${counted(Number(keys.attempts), "attempt")}`, review };
  },

  cost() {
    const { length } = view.attempts;
    return board && length > 0 ? `It will cost you ${counted(length, "point")}, one for each attempt.` : null;
  },
};
