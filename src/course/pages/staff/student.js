// One student's tasks and last lines, in a dialog.
import { counted, find, setText, showEach } from "../dom.js";
import { ask, joined, presence, Refusal } from "./api.js";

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
/** @type {URLSearchParams | undefined} */
let chosen;

find("#close").addEventListener("click", closeStudent);

/**
 * @param {string} lab
 * @param {import("./api.js").Student} student
 */
export function openStudent(lab, student) {
  chosen = new URLSearchParams({ lab, name: student.name });
  show({ now: 0, student: { ...student, last_seen: null }, times: "", tasks: [], lines: [] });
  find("#no-lines").hidden = true;
  dialog.showModal();
}

export function closeStudent() {
  dialog.close();
  for (const element of dialog.querySelectorAll("h2, header p, ul, ol")) element.replaceChildren();
}

export async function refreshStudent() {
  const asked = chosen;
  if (!dialog.open || !asked) return;
  try {
    /** @type {State} */
    const state = await ask("student", asked);
    if (dialog.open && asked === chosen) show(state);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (asked === chosen) closeStudent();
  }
}

/** @param {State} state */
function show({ now, student, times, tasks, lines }) {
  setText(find("#student-name"), student.full_name || student.name);
  setText(find("#student-about"), joined(student.name, student.section, presence(student, now)));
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
