// The mind reader: 100 moves against a forecaster, or as many as a task asks.
import { counted, find, setText } from "../dom.js";
import { BitsView } from "./bits.js";
import { move } from "./stage.js";

const LENGTH = 100;
// The rate of a coin has a standard deviation of 0.5 / sqrt(moves).
const BEYOND_LUCK = 2;

const TITLE = "Can it read your mind?";

let opponent = "mindreader";
let isRanked = false;
let sent = 0;

const wording = {
  other: "Forecast",
  above: "It leads",
  rate: "foreseen",
  won: "Fooled it",
  lost: "Foreseen",
};
const view = new BitsView(wording, (bit) => {
  if (sent === Number.POSITIVE_INFINITY) return;
  move(`MOVE ${bit}`);
  sent += 1;
  if (sent < view.length) return;
  // The seed is revealed only when the round is over.
  move("MOVE -1");
  sent = Number.POSITIVE_INFINITY;
});
find("#forecast").append(view.element);

function verdict() {
  const [foreseen, moves] = [view.lost, view.turns.length];
  if (moves === 0) return "You stopped";
  const deviations = (2 * foreseen - moves) / Math.sqrt(moves);
  if (deviations >= BEYOND_LUCK) return "It read your mind";
  if (deviations <= -BEYOND_LUCK) return "You read its mind";
  if (deviations === 0) return "A dead heat";
  return deviations > 0 ? "It won, within luck" : "You won, within luck";
}

/** @type {import("./stage.js").Game} */
export const forecast = {
  name: "forecast",
  rest: "idle",
  command: () => "NEW forecast mindreader",
  replay: () => `NEW forecast ${opponent}`,
  press: (key) => view.press(key),

  reset() {
    sent = 0;
    setText(find("#forecast-title"), TITLE);
    view.reset(LENGTH);
  },

  begin({ keys }) {
    opponent = keys.opponent;
    isRanked = keys.ranked === "yes";
    view.reset(Number(keys.moves ?? LENGTH));
    if (opponent !== "mindreader") setText(find("#forecast-title"), `Fool ${opponent}`);
  },

  apply({ status, keys, comment }, { isTyped }) {
    if (status === "OVER") return { verdict: verdict(), review: comment };
    const forecasts = keys.forecast ?? keys.forecasts;
    [...keys.yours].forEach((yours, index) => {
      view.add({ yours, theirs: forecasts[index], isWon: yours !== forecasts[index] });
    });
    if (isTyped) sent += keys.yours.length;
    return null;
  },

  cost() {
    const moves = view.turns.length;
    if (!isRanked || moves === 0 || moves >= LENGTH) return null;
    return `It will be scored as it stands: ${counted(moves - view.lost, "point")} of a possible ${LENGTH}.`;
  },
};
