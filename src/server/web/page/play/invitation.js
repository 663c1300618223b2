// The link, QR code and command that bring a friend to a table.
import { playAddress, qrCode } from "../address.js";
import { find, setText } from "../dom.js";
import { about } from "./connection.js";
import { note } from "./screen.js";

const link = /** @type {HTMLInputElement} */ (find("#invitation input"));
const button = find("#invitation button");

/** @param {Record<string, string>} keys those of the reply to `NEW` */
export async function invite({ table, moves }) {
  const site = await about;
  link.value = `${playAddress(site)}?table=${table}&moves=${moves}`;
  find("#invitation img").setAttribute("src", qrCode(link.value));
  setText(button, "Copy");
  setText(find("#duel-join"), site.join ?? "connect");
  setText(find("#duel-command"), `NEW duel table=${table} moves=${moves}`);
}

button.addEventListener("click", async () => {
  link.select();
  // Over plain HTTP there is no `navigator.clipboard`.
  const copy = async () => navigator.clipboard.writeText(link.value).then(() => true);
  if (await copy().catch(() => document.execCommand("copy"))) setText(button, "Copied");
  else note("Copy the selected link by hand.");
});
