// A duel with a friend at a private table, with whoever is in the public queue, or with a house bot.
import { playAddress, qrCode } from "../address.js";
import { find, setText } from "../dom.js";
import { about } from "./about.js";
import { BitsView } from "./bits.js";
import { move, note, start } from "./stage.js";

const FRIENDLY_LENGTH = 25;
const QUEUE_LENGTH = 100;
/** @type {Record<string, string>} */
const VERDICTS = { win: "You won", loss: "You lost", draw: "A draw" };

let rule = "";
/** The command for this table, which two friends can both send again. @type {string | null} */
let rematch = null;
let sent = 0;
let answered = 0;

const wording = {
  other: "Them",
  above: "They lead",
  rate: "lost",
  won: "Won",
  lost: "Lost",
};
const view = new BitsView(wording, (bit) => {
  if (sent >= view.length) return;
  sent += 1;
  move({ line: `MOVE ${bit}`, mayWait: true });
  showRule();
});
find("#duel").append(view.element);

const link = /** @type {HTMLInputElement} */ (find("#invitation input"));

function showRule() {
  const ahead = sent - answered;
  const waiting = ahead > 1 ? `Waiting for them, ${ahead} moves ahead…` : "Waiting for their move…";
  const first = answered === 0 ? "Make your first move: it waits for your opponent." : "Your move.";
  setText(find("#duel-rule"), `${rule} ${ahead > 0 ? waiting : first}`);
}

/** @param {string} table */
async function showInvitation(table) {
  const site = await about;
  link.value = `${playAddress(site)}?table=${table}&moves=${view.length}`;
  find("#invitation img").setAttribute("src", qrCode(link.value));
  setText(find("#invitation button"), "Copy");
  setText(find("#duel-join"), site.join ?? "connect");
  setText(find("#duel-command"), rematch ?? "");
  find("#invitation").hidden = answered > 0 || view.element.hidden;
}

find("#invite").addEventListener("click", () => {
  const letters = [...crypto.getRandomValues(new Uint8Array(6))];
  const table = letters.map((byte) => "bcdfghjkmnpqrstvwxz23456789"[byte % 27]).join("");
  start(duel, `NEW duel table=${table} moves=${FRIENDLY_LENGTH}`);
});
find("#practise").addEventListener("click", () => start(duel, "NEW duel opponent=mindreader moves=100"));
find("#queue").addEventListener("click", () => start(duel, "NEW duel"));
find("#invitation button").addEventListener("click", async () => {
  link.select();
  // Over plain HTTP there is no `navigator.clipboard`.
  const copy = async () => navigator.clipboard.writeText(link.value).then(() => true);
  if (await copy().catch(() => document.execCommand("copy"))) setText(find("#invitation button"), "Copied");
  else note("Copy the selected link by hand.");
});

/** @type {import("./stage.js").Game} */
export const duel = {
  name: "duel",
  command: () => null,
  again: () => rematch,
  press: (key) => view.press(key),

  reset() {
    [sent, answered] = [0, 0];
    view.reset(QUEUE_LENGTH);
    setText(find("#duel-title"), "Duel");
    find("#duel-menu").hidden = false;
    find("#invitation").hidden = view.element.hidden = true;
    setText(
      find("#duel-rule"),
      "You both play 0 or 1. One wins when the bits match, the other when they differ.",
    );
  },

  begin({ keys }) {
    rule = `You win when the bits ${keys.role === "hider" ? "differ" : "match"}.`;
    rematch = keys.table ? `NEW duel table=${keys.table} moves=${keys.moves}` : null;
    view.reset(Number(keys.moves));
    const hadFocus = find("#duel-menu").contains(document.activeElement);
    find("#duel-menu").hidden = true;
    view.element.hidden = false;
    if (hadFocus) find('[data-game="duel"]').focus();
    showRule();
    // The hider is the first to sit.
    if (keys.table && keys.role === "hider") showInvitation(keys.table);
  },

  apply({ status, keys, comment }) {
    answered += 1;
    sent = Math.max(sent, answered);
    find("#invitation").hidden = true;
    if (keys.opponent) setText(find("#duel-title"), `Duel with ${keys.opponent}`);
    if (status !== "OVER") view.add({ yours: keys.yours, theirs: keys.theirs, isWon: status === "WON" });
    if (status !== "OVER" && keys.left !== "0") {
      showRule();
      return null;
    }
    setText(find("#duel-rule"), rule);
    const verdict = VERDICTS[keys.result];
    const score = `${view.turns.length - view.lost} to ${view.lost}`;
    if (status === "OVER")
      return {
        verdict: "The duel is over",
        review: verdict ? `${verdict} by forfeit, at ${score}.` : comment,
      };
    return { verdict: `${verdict}, ${score}` };
  },

  cost: () => (answered > 0 ? "You will lose the duel." : null),
};
