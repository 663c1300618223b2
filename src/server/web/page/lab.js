// The labs that are running: each one's clock, and how many have passed each task.
import { counted, find, setText, showEach } from "./dom.js";
import { chunks, projector, query } from "./state.js";

/** @import {Lab, State, Task} from "./state.js" */

const TASKS_PER_TURN = 3;
// The clock changes colour in time for one more try.
const CLOSING_SECONDS = 300;

const moment = new Intl.DateTimeFormat([], {
  weekday: "short",
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});

/** @type {(seconds: number) => string} */
function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h ${minutes}m`;
  /** @type {(number: number) => string} */
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

/**
 * Counts down from the last message, so the viewer's own clock may be set wrong.
 * @type {(card: HTMLElement, lab: Lab, elapsed: number) => void}
 */
function showClock(card, lab, elapsed) {
  const [opens, closes] = [lab.opens_in, lab.closes_in].map((seconds) =>
    seconds === null ? -1 : Math.max(0, Math.ceil(seconds - elapsed)),
  );
  let [clock, phase] = ["Open", ""];
  if (opens > 0) [clock, phase] = [duration(opens), "until it opens"];
  else if (closes > 0) [clock, phase] = [duration(closes), "left"];
  else if (closes === 0) clock = "Closed";
  setText(find(".clock", card), clock);
  setText(find(".phase", card), phase);
  find(".clock", card).classList.toggle("closing", phase === "left" && closes <= CLOSING_SECONDS);
  let [label, time] = ["Due", lab.closes];
  if (closes === 0)
    [label, time] = lab.late_until ? ["Late passes until", lab.late_until] : ["on", lab.closes];
  setText(find(".deadline", card), time ? `${label} ${moment.format(new Date(time))}` : "");
}

/** @type {(item: HTMLElement, task: Task, students: number) => void} */
function showTask(item, task, students) {
  setText(find("h3", item), task.name);
  setText(find(".worth", item), task.extra_credit ? `+${task.points} extra` : counted(task.points, "point"));
  setText(find(".passed strong", item), task.passed);
  setText(find(".passed span", item), students > 0 ? `of ${students}` : "passed");
  setText(find(".description", item), task.description);
  const bar = /** @type {HTMLProgressElement} */ (find("progress", item));
  bar.hidden = students === 0;
  bar.max = Math.max(1, students);
  bar.value = task.passed;
  bar.setAttribute("aria-label", `Students who passed ${task.name}`);
}

/**
 * Returns whether some tasks wait for their turn.
 * @param {State} state
 * @param {number} turn
 * @param {number} elapsed seconds since the state came
 */
export function showLabs({ labs, lab_error: error }, turn, elapsed) {
  const pages = labs.flatMap((lab) =>
    chunks(lab.tasks, projector.matches ? TASKS_PER_TURN : lab.tasks.length).map((tasks) => ({ lab, tasks })),
  );
  const shown = projector.matches && pages.length > 1 ? [pages[turn % pages.length]] : pages;
  find("#lab").hidden = labs.length === 0 && !error;
  find("#lab-error").hidden = !error;
  setText(find("#lab-error"), error ?? "");
  showEach(find("#lab"), "#lab-template", shown, (card, { lab, tasks }) => {
    const section = query.get("section");
    setText(find("h2", card), section ? `${lab.name} · ${section}` : lab.name);
    showClock(card, lab, elapsed);
    showEach(find("ul", card), "#task-template", tasks, (item, task) => showTask(item, task, lab.students));
    const [first, last] = [tasks[0], tasks[tasks.length - 1]].map((task) => lab.tasks.indexOf(task) + 1);
    const parts = [
      shown.length < labs.length && `Lab ${labs.indexOf(lab) + 1} of ${labs.length}`,
      tasks.length < lab.tasks.length &&
        `${first === last ? `Task ${first}` : `Tasks ${first}–${last}`} of ${lab.tasks.length}`,
    ];
    setText(find(".position", card), parts.filter(Boolean).join(" · "));
  });
  return shown.length < pages.length;
}
