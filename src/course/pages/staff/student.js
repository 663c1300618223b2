// One student's tasks and last lines, in a dialog.
import { counted, find, setText, showEach } from "../dom.js";
import { ask, isStale, joined, presence, Refusal } from "./api.js";

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {"passed" | "trying" | "absent"} state
 * @property {number} rounds
 * @property {number} best_run
 * @property {number} needed
 * @property {string | null} why
 * @property {string | null} message
 * @property {string} note
 *
 * @typedef {{sent: boolean, at: number, text: string}} Line
 * @typedef {{now: number, student: import("./api.js").Student, times: string, tasks: Task[], lines: Line[]}} State
 */

const STATES = { passed: "passed", trying: "trying", absent: "not tried" };
const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

const dialog = /** @type {HTMLDialogElement} */ (find("#student"));
/** The server's last answer about the student: their state, or why there is none. @type {State | Refusal | undefined} */
let answer;

/**
 * Whose sheet is open. It lives in the history, so that Back closes the sheet and a reload keeps it.
 * @returns {{lab: string, name: string} | null}
 */
const chosen = () => history.state;

/**
 * @param {string} lab
 * @param {import("./api.js").Student} student
 */
export function openStudent(lab, student) {
  history.pushState({ lab, name: student.name }, "");
  followHistory();
  setText(find("#student-name"), student.full_name || student.name);
}

/** Leaves nothing of the student in the page. */
export function closeStudent() {
  dialog.close();
  clear();
}

function clear() {
  answer = undefined;
  for (const element of dialog.querySelectorAll("h2, header p, #student-times, ul, ol"))
    element.replaceChildren();
  find("#no-lines").hidden = true;
}

function followHistory() {
  if (!chosen()) return closeStudent();
  clear();
  if (!dialog.open) dialog.showModal();
  showStudent();
}

export async function refreshStudent() {
  const asked = chosen();
  if (!dialog.open || !asked) return;
  /** @type {State | Refusal} */
  const latest = await ask("student", new URLSearchParams(asked)).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (!dialog.open || asked.name !== chosen()?.name) return;
  if (latest instanceof Refusal) clear();
  answer = latest;
}

/** Draws the open sheet. It covers the page's status line, and so repeats any trouble. */
export function showStudent() {
  if (!dialog.open) return;
  const refusal = answer instanceof Refusal ? answer.message : "";
  const trouble = isStale() ? find("#status").textContent : refusal;
  setText(find("#student-trouble"), trouble ?? "");
  find("#student-trouble").hidden = !trouble;
  if (answer && !(answer instanceof Refusal)) show(answer);
}

find("#close").addEventListener("click", closeStudent);
dialog.addEventListener("close", () => {
  if (!dialog.open && chosen()) history.back();
});
addEventListener("popstate", followHistory);
followHistory();

/** @param {State} state */
function show({ now, student, times, tasks, lines }) {
  setText(find("#student-name"), student.full_name || student.name);
  setText(
    find("#student-about"),
    joined(student.name, student.student_id, student.section, presence(student, now)),
  );
  setText(find("#student-times"), times);
  showEach(find("#tasks"), "#task", tasks, showTask);
  find("#no-lines").hidden = lines.length > 0;
  showEach(find("#lines"), "#line", lines.toReversed(), showLine);
}

/** @type {(item: HTMLElement, task: Task) => void} */
function showTask(item, task) {
  const tried = `${counted(task.rounds, "round")}, best run ${task.best_run} of ${task.needed}`;
  item.dataset.state = task.state;
  setText(find(".name", item), task.name);
  setText(find(".state", item), STATES[task.state]);
  setText(find(".about", item), joined(task.rounds > 0 && tried, task.note));
  find(".why", item).hidden = !task.why;
  setText(find(".why code", item), task.why ?? "");
  setText(find(".why span", item), task.message ?? "");
}

/** @type {(item: HTMLElement, line: Line) => void} */
function showLine(item, { sent, at, text }) {
  item.classList.toggle("sent", sent);
  item.classList.toggle("refused", !sent && text.startsWith("ERR"));
  setText(find("time", item), CLOCK.format(at * 1000));
  setText(find(".way", item), sent ? ">" : "<");
  setText(find("code", item), text);
}
