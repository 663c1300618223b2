// The view of a game of 0s and 1s: two pads, the last turns, and the other side's running rate of wins.
import { copyOf, find, percent, setText, showEach } from "../dom.js";
import { announce } from "./screen.js";

/** @typedef {{yours: string, theirs: string, isWon: boolean}} Turn */

/** @type {Record<string, string>} */
const KEYS = { 0: "0", 1: "1", arrowleft: "0", arrowright: "1", f: "0", j: "1" };
const TAPE_TURNS = 30;
const MOST_POINTS = 200;

export class BitsView {
  /** @type {Turn[]} */
  turns = [];
  /** The other side's rate of wins after each turn. @type {number[]} */
  #rates = [];
  #frame = 0;
  lost = 0;
  length = 100;
  element = copyOf("#bits-template");

  /**
   * @param {{other: string, above: string, rate: string, won: string, lost: string}} wording
   * @param {(bit: string) => void} play
   */
  constructor(wording, play) {
    this.wording = wording;
    this.play = play;
    setText(find(".other", this.element), wording.other);
    setText(find(".above", this.element), wording.above);
    for (const pad of this.element.querySelectorAll("button")) {
      // Two thumbs that overlap make no clicks, so a touch counts as it lands. Keyboards and
      // screen readers make only the click.
      let isCounted = false;
      pad.addEventListener("pointerdown", (event) => {
        isCounted = event.button === 0;
        if (isCounted) this.press(pad.value);
      });
      pad.addEventListener("keydown", () => {
        isCounted = false;
      });
      pad.addEventListener("click", () => {
        if (!isCounted) this.press(pad.value);
        isCounted = false;
      });
    }
  }

  /** @param {string} key */
  press(key) {
    const bit = KEYS[key];
    if (!bit) return false;
    find(`[value="${bit}"]`, this.element).animate({ opacity: [0.55, 1] }, 160);
    this.play(bit);
    return true;
  }

  /** @param {number} length the moves that the chart has room for at first */
  reset(length) {
    [this.turns, this.#rates, this.lost, this.length] = [[], [], 0, length];
    this.#draw();
  }

  /** @param {Turn} turn */
  add(turn) {
    this.turns.push(turn);
    this.lost += Number(!turn.isWon);
    this.#rates.push(this.lost / this.turns.length);
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    this.#frame = 0;
    const { element, turns, wording } = this;
    const [last, rate] = [turns.at(-1), this.#rates.at(-1) ?? 0.5];
    element.dataset.leader = rate > 0.5 ? "theirs" : rate < 0.5 ? "yours" : "";
    setText(find(".rate strong", element), percent(rate));
    setText(find(".rate span", element), last ? wording.rate : "is a coin's rate");
    const total = turns.length <= this.length ? ` of ${this.length}` : "";
    setText(find(".count", element), `${turns.length}${total}`);
    find(".plot", element).setAttribute("aria-label", `${percent(rate)} ${wording.rate}; a coin gets 50%`);
    this.#drawChart();

    const first = Math.max(0, turns.length - TAPE_TURNS);
    /** @type {(item: HTMLElement, turn: Turn) => void} */
    const show = (item, { yours, theirs, isWon }) => {
      item.className = isWon ? "yours" : "theirs";
      setText(item.children[0], yours);
      setText(item.children[1], theirs);
    };
    showEach(find("ol", element), "#turn-template", turns.slice(first), show, (_, index) => first + index);
    if (!last) return;
    const [word, count] = last.isWon ? [wording.won, turns.length - this.lost] : [wording.lost, this.lost];
    announce(`${word}, ${count} of ${turns.length}`);
  }

  #drawChart() {
    const span = Math.max(this.length, this.turns.length);
    const step = Math.ceil(span / MOST_POINTS);
    /** @type {(moves: number, rate: number) => string} */
    const point = (moves, rate) => `${((100 * moves) / span).toFixed(2)} ${(100 - 100 * rate).toFixed(2)}`;
    const points = this.#rates.flatMap((rate, index, { length }) =>
      (length - 1 - index) % step === 0 ? [point(index + 1, rate)] : [],
    );
    // A coin stays within two standard deviations about 19 times in 20.
    const moves = Array.from({ length: 41 }, (_, index) => span * (index / 40) ** 2);
    /** @type {(side: number) => string[]} */
    const edge = (side) => moves.map((n) => point(n, 0.5 + side * Math.min(0.5, 1 / Math.sqrt(n))));
    const curve = `M${["0 50", ...points].join("L")}`;
    const paths = {
      luck: `M${[...edge(1), ...edge(-1).reverse()].join("L")}Z`,
      area: `${curve}V50Z`,
      curve,
      dot: `M${points.at(-1) ?? "0 50"}h0.001`,
    };
    for (const [name, path] of Object.entries(paths)) find(`.${name}`, this.element).setAttribute("d", path);
  }
}
