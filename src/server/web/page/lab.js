// The labs that are running: each one's clock, and how many have passed each task.
import { counted, find, setText, showEach } from "./dom.js";
import { chunks, linkWith, projector, query } from "./state.js";

/** @import {Lab, State, Task, Times} from "./state.js" */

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
 * @typedef {object} Clock
 * @property {"early" | "due" | "open" | "late" | "closed"} phase `open` has no deadline
 * @property {number} seconds until the phase ends, if it is `early` or `due`
 * @property {string | null} time when the phase ends or, if it is `closed`, when it began
 * @property {string} [section]
 */

/** What each phase says in place of a countdown, after one, and before its time. */
const WORDING = {
  early: { word: "", after: "until it opens", before: "Opens" },
  due: { word: "", after: "left", before: "Due" },
  open: { word: "Open", after: "", before: "" },
  late: { word: "Closed", after: "", before: "Late passes until" },
  closed: { word: "Closed", after: "", before: "on" },
};
/** Of several sections, the one that is shown has the first of these phases. */
const URGENCY = ["due", "open", "early", "late", "closed"];

/**
 * Counts down from the last message, so the viewer's own clock may be set wrong.
 * @type {(times: Times, elapsed: number) => Clock}
 */
function clockOf({ opens_in, closes_in, opens, closes, late_until, section }, elapsed) {
  const [toOpen, toClose] = [opens_in, closes_in].map((seconds) => Math.ceil((seconds ?? 0) - elapsed));
  if (toOpen > 0) return { phase: "early", seconds: toOpen, time: opens, section };
  if (toClose > 0) return { phase: "due", seconds: toClose, time: closes, section };
  if (closes_in === null) return { phase: "open", seconds: 0, time: null, section };
  return { phase: late_until ? "late" : "closed", seconds: 0, time: late_until ?? closes, section };
}

/** The next deadline or opening comes first, and of those that are past, the last. @type {(a: Clock, b: Clock) => number} */
const byUrgency = (a, b) =>
  URGENCY.indexOf(a.phase) - URGENCY.indexOf(b.phase) ||
  a.seconds - b.seconds ||
  Date.parse(b.time ?? "") - Date.parse(a.time ?? "");

/** @type {(card: HTMLElement, lab: Lab, elapsed: number) => void} */
function showClock(card, lab, elapsed) {
  const others = query.get("section") ? [] : lab.section_times;
  const clocks = [lab, ...others].map((times) => clockOf(times, elapsed));
  const [{ phase, seconds, time, section }] = clocks.sort(byUrgency);
  const { word, after, before } = WORDING[phase];
  setText(find(".clock", card), word || duration(seconds));
  setText(find(".phase", card), after);
  find(".clock", card).classList.toggle("closing", phase === "due" && seconds <= CLOSING_SECONDS);
  setText(find(".deadline", card), time ? `${before} ${moment.format(new Date(time))}` : "");
  find(".whose", card).hidden = others.length === 0;
  setText(find(".whose", card), `${section ? `For ${section}.` : "Times differ."} Pick your section.`);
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

/** The key of the page whose turn it is, so that a lab that opens or closes does not move it. */
let inTurn = "";

/** @param {Lab[]} labs */
const pagesOf = (labs) =>
  labs.flatMap((lab) =>
    chunks(lab.tasks, projector.matches ? TASKS_PER_TURN : lab.tasks.length).map((tasks, place) => ({
      lab,
      tasks,
      key: `${place} ${lab.name}`,
    })),
  );

export const tasksInTurn = () => inTurn;

/** Gives the turn to the page with this key. @param {string} key */
export function holdTasks(key) {
  inTurn = key;
}

/** Gives the turn to the tasks after those that have it. @param {State} state */
export function turnTasks({ labs }) {
  const keys = pagesOf(labs).map(({ key }) => key);
  inTurn = keys[keys.indexOf(inTurn) + 1] ?? "";
}

/**
 * Returns whether some tasks wait for their turn.
 * @param {State} state
 * @param {number} elapsed seconds since the state came
 */
export function showLabs({ labs, lab_error: error }, elapsed) {
  const pages = pagesOf(labs);
  const current = pages.find(({ key }) => key === inTurn) ?? pages.at(0);
  if (projector.matches && current) inTurn = current.key;
  const shown = projector.matches && current ? [current] : pages;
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

const sectionChoice = /** @type {HTMLSelectElement} */ (find("#section"));

/** Offers the sections. A mistyped one is among them, so that the choice is never blank. @param {State} state */
export function showSections({ labs, sections }) {
  const chosen = query.get("section") ?? "";
  const timed = labs.flatMap((lab) => lab.section_times.map(({ section = "" }) => section));
  // The server takes a section in any letter case.
  const spellings = new Map(["", ...sections, ...timed, chosen].map((name) => [name.toLowerCase(), name]));
  sectionChoice.hidden = spellings.size === 1 || (labs.length === 0 && !chosen);
  showEach(sectionChoice, "#option-template", [...spellings.values()], (option, name) => {
    if (option.getAttribute("value") !== name) option.setAttribute("value", name);
    setText(option, name || "All sections");
  });
  if (sectionChoice.value !== chosen && document.activeElement !== sectionChoice)
    sectionChoice.value = chosen;
}

sectionChoice.addEventListener("change", () => location.assign(linkWith("section", sectionChoice.value)));
