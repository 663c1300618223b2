// Logging in, by the form or the wire pane. The password stays in memory only, for reconnecting.
import { find, setText } from "../dom.js";
import { ask, connect, on } from "./connection.js";
import { refresh } from "./progress.js";
import { mayLeave, note, resume } from "./stage.js";

const dialog = /** @type {HTMLDialogElement} */ (find("#login"));
const form = /** @type {HTMLFormElement} */ (find("form", dialog));

/** The last `LOGIN` that was accepted. @type {string | null} */
let login = null;

/** @type {(name: string, isGuest: boolean) => void} */
function enter(name, isGuest) {
  setText(find("#name"), name);
  find("#log-in").hidden = !isGuest;
  find("#log-out").hidden = isGuest;
  refresh();
  resume();
}

on("open", async ({ keys }) => {
  if (!login) return enter(keys.name, true);
  const reply = await ask(login, { mayWait: true });
  if (reply?.status !== "ERR") return;
  login = null;
  enter(keys.name, true);
  note(`You are a guest again. ${reply.comment}`);
});

on("reply", ({ status, keys }, { line }) => {
  if (status !== "OK" || !keys.name || keys.game) return;
  // `LOGIN` is answered with `new=`, and `PASSWORD` without.
  login = keys.new ? line : `LOGIN ${keys.name} ${line.trim().replace(/^\S+\s+/, "")}`;
  if (keys.new) enter(keys.alias ? `${keys.name} (${keys.alias})` : keys.name, false);
  if (keys.new === "yes") note(`Registered as ${keys.name}. Use the same password next time.`);
});

// Logging in again would register the name anew.
on("close", (reason) => {
  if (reason === "removed" || reason === "quit") login = null;
});

find("#unencrypted").hidden = isSecureContext;
find("#log-in").addEventListener("click", async () => {
  if (await mayLeave()) dialog.showModal();
});
find("#log-out").addEventListener("click", async () => {
  if (!(await mayLeave())) return;
  login = null;
  connect();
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
  const reply = await ask(`LOGIN ${name} ${fields.get("password")}`, { mayWait: true });
  setText(error, reply?.status === "OK" ? "" : (reply?.comment ?? "There is no connection. Try again."));
  // A password manager offers to save when a form that was submitted goes away.
  if (reply?.status === "OK") dialog.close();
});
find("#log-out").addEventListener("click", () => form.reset());
