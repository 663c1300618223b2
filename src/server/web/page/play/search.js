// The view of a search for a number, whoever holds it: the range that is left, par and the history.
import { copyOf, find, setText, showEach, signed } from "../dom.js";
import { announce } from "./screen.js";

/** @typedef {{guess: bigint, answer: string}} Attempt */

/** Bounds may be any 64-bit numbers. @type {(number: bigint | string) => string} */
export const written = (number) => signed(BigInt(number).toLocaleString("en"));

export class SearchView {
  /** @type {Attempt[]} */
  attempts = [];
  /** The attempts whose answers were false, from 1. @type {string[]} */
  lied = [];
  min = 1n;
  max = 100n;
  lies = 0;
  /** The task leaves the narrowing to the player. */
  isUnaided = false;
  element = copyOf("#search-template");

  /** @param {Record<string, string>} keys those of the reply to `NEW` */
  begin({ min, max, par, lies, unaided }) {
    [this.min, this.max, this.lies] = [BigInt(min), BigInt(max), Number(lies ?? 0)];
    [this.attempts, this.lied, this.isUnaided] = [[], [], Boolean(unaided)];
    setText(find(".min", this.element), written(min));
    setText(find(".max", this.element), written(max));
    setText(find(".par", this.element), par);
  }

  /** The numbers that remain. One is ruled out only by more answers than there may be lies. */
  get range() {
    /** @type {(answer: string) => bigint[]} */
    const guesses = (answer) =>
      this.attempts
        .flatMap((each) => (each.answer === answer ? [each.guess] : []))
        .sort((a, b) => Number(a - b));
    const [found] = guesses("correct");
    if (found !== undefined) return [found, found];
    if (this.isUnaided) return [this.min, this.max];
    const [below, above] = [guesses("higher").at(-1 - this.lies), guesses("lower").at(this.lies)];
    return [below === undefined ? this.min : below + 1n, above === undefined ? this.max : above - 1n];
  }

  /** @param {string | null | undefined} best null where there is no such thing */
  showBest(best) {
    const cell = find(".best", this.element);
    setText(cell, best ?? "–");
    /** @type {HTMLElement} */ (cell.parentElement).hidden = best === null;
  }

  /**
   * @param {string} lead
   * @param {string} headline
   */
  draw(lead, headline) {
    const { element, attempts } = this;
    setText(find(".question span", element), lead);
    setText(find(".question strong", element), headline);
    element.style.setProperty("--characters", String(headline.length));
    announce(`${lead} ${headline}`);

    const [low, high] = this.range;
    const size = Number(this.max - this.min + 1n);
    element.style.setProperty("--from", String(Number(low - this.min) / size));
    element.style.setProperty("--share", String(Math.max(0, Number(high - low + 1n)) / size));
    setText(find(".attempts", element), attempts.length);
    const history = attempts.map((attempt, index) => ({
      ...attempt,
      isLie: this.lied.includes(`${index + 1}`),
    }));
    showEach(find("ol", element), "#attempt-template", history, (item, { guess, answer, isLie }) => {
      item.className = isLie ? "lie" : answer;
      setText(find("strong", item), written(guess));
      setText(find("span", item), isLie ? `${answer}: a lie` : answer);
    });
  }
}
