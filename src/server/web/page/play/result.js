// The panel that ends a round.
import { counted, find, setText, signed } from "../dom.js";
import { plain } from "./screen.js";

/** @typedef {{verdict: string, review?: string}} Result */

const PAUSE_MS = 700;

const panel = find("#result");
let timer = 0;

/** The panel appears where thumbs are still drumming, so it takes no tap until they pause. */
function awaitPause() {
  panel.classList.add("early");
  clearTimeout(timer);
  timer = setTimeout(() => panel.classList.remove("early"), PAUSE_MS);
}
find("#stage").addEventListener("pointerdown", () => panel.matches(".early") && awaitPause());

/** @type {(result: Result, credit: string) => void} */
export function showResult({ verdict, review = "" }, credit) {
  setText(find("#verdict"), verdict);
  setText(find("#credit"), credit);
  setText(find("#review"), credit.includes(plain(review)) ? "" : plain(review));
  find("#fair-play").hidden = true;
  find("#fair-play").removeAttribute("open");
  panel.hidden = false;
  awaitPause();
  if (document.activeElement?.closest("aside, dialog")) return;
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
}

/** @param {Record<string, string>} keys */
export function showStanding({ points, rating, league_score: score, rank }) {
  const earned = rating ? `Rating ${rating}` : signed(counted(Number(score ?? points), "point"));
  setText(find("#standing"), `${earned} · rank ${rank}`);
}
