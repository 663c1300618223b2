// Logging in, by the form or the wire pane. The password stays in memory only, for reconnecting.
import { find, setText } from "../dom.js";
import { ask, connect, LOGIN_SECONDS, on } from "./connection.js";
import { refresh } from "./progress.js";
import { notice, plain } from "./screen.js";
import { mayLeave, resume } from "./stage.js";
import { describeCredit } from "./task.js";

const dialog = /** @type {HTMLDialogElement} */ (find("#login"));
const form = /** @type {HTMLFormElement} */ (find("form", dialog));

/** The last `LOGIN` that was accepted. @type {string | null} */
let login = null;

const hasGuestRanks = () => !find("#log-in").hidden && find("#ranks ul").childElementCount > 0;

/** Leaves advice in the tab's history, which a reload keeps. @param {string | null} advice */
const adviseAfterReload = (advice) => history.replaceState(advice, "");
notice(history.state ?? "");
adviseAfterReload(null);

/** @type {(keys: Record<string, string>, isGuest: boolean, cause?: string) => void} */
function enter({ name, alias }, isGuest, cause) {
  setText(find("#name"), name);
  find("#name").title = name;
  setText(find("#alias"), alias ? `On the boards you are ${alias}.` : "");
  adviseAfterReload(
    isGuest ? null : "Reloading logged you out. Log in again, or your results will not be kept.",
  );
  find("#log-in").hidden = !isGuest;
  find("#log-out").hidden = isGuest;
  setText(find("#standing"), "");
  refresh();
  resume(cause);
}

on("open", async ({ keys }) => {
  if (!login) {
    const hadRanks = hasGuestRanks();
    enter(keys, true);
    if (hadRanks)
      notice("The connection was lost, and with it any round and your ranks. Log in to keep ranks.");
    return;
  }
  const reply = await ask(login, { patience: LOGIN_SECONDS });
  if (reply?.status !== "ERR") return;
  login = null;
  enter(keys, true);
  notice(`You are a guest again. ${plain(reply.comment)}`);
});

on("reply", (reply, { line }) => {
  const { status, keys } = reply;
  if (keys.rank && !login)
    adviseAfterReload("A guest's ranks end with a reload. Log in to keep the next ones.");
  if (status !== "OK" || !keys.name || keys.game) return;
  // `LOGIN` is answered with `new=`, and `PASSWORD` without.
  const isReturn = line === login;
  login = keys.new ? line : `LOGIN ${keys.name} ${line.trim().replace(/^\S+\s+/, "")}`;
  if (!keys.new) return;
  const welcome = keys.new === "yes" ? "You are registered. Use the same password next time. " : "";
  if (!isReturn) notice(welcome + describeCredit(reply, true));
  enter(keys, false, isReturn ? undefined : "your login");
});

// Logging in again would register the name anew.
on("close", (reason) => {
  if (reason === "removed" || reason === "quit") login = null;
});

find("#unencrypted").hidden = isSecureContext;
find("#log-in").addEventListener("click", async () => {
  if (!(await mayLeave())) return;
  find("#guest-ranks").hidden = !hasGuestRanks();
  dialog.showModal();
});
find("#log-out").addEventListener("click", async () => {
  if (!(await mayLeave())) return;
  login = null;
  form.reset();
  connect();
  resume("logging out");
});
find('[type="button"]', form).addEventListener("click", () => dialog.close());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  const name = String(fields.get("username")).trim();
  const error = find("#login-error");
  // The server would take what follows a space for the password.
  if (/\s/.test(name)) return setText(error, "A name has no spaces.");
  setText(error, "Checking…");
  const reply = await ask(`LOGIN ${name} ${fields.get("password")}`, { patience: LOGIN_SECONDS });
  setText(error, reply?.status === "OK" ? "" : (reply?.comment ?? "There is no connection. Try again."));
  // A password manager offers to save when a form that was submitted goes away.
  if (reply?.status === "OK") dialog.close();
});
