// The class, by how far each student has got. It asks the server again every second or so.

import { counted, find, setText, showEach } from "../dom.js";
import { showConnection, showStatus } from "../live.js";
import { linkInSection } from "../section.js";
import { ask, duration, isStale, joined, presence, Refusal } from "./api.js";
import { matching } from "./search.js";
import { closeStudent, openStudent, refreshStudent, showStudent } from "./student.js";

/**
 * @typedef {import("./api.js").Student} Student
 *
 * @typedef {object} State
 * @property {number} now
 * @property {{id: string, name: string}[]} labs
 * @property {string[]} sections
 * @property {string[]} mistakes
 * @property {string} [error] in place of the next two
 * @property {{id: string, tasks: number, possible: string, times: string, sections: string[], warnings: string[]}} [lab]
 * @property {Student[]} [students]
 */

const PAUSE_MS = 1_000;
/** Phones lay out no more rows than this in a stage. The search finds the others. */
const MOST_ROWS = 300;
/** @type {State} */
const NOTHING = { now: 0, labs: [], sections: [], mistakes: [] };
const ALPHABET = new Intl.Collator();

const labChoice = /** @type {HTMLSelectElement} */ (find("#lab"));
const sectionChoice = /** @type {HTMLSelectElement} */ (find("#section"));
const search = /** @type {HTMLInputElement} */ (find("#search"));
const query = new URLSearchParams(location.search);
let state = NOTHING;
let receivedAt = 0;
let timer = 0;
let requests = 0;

/** Only the latest request may draw and ask again, so that a slow answer cannot undo a choice. */
async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const request = ++requests;
  /** @type {State | Refusal | undefined} */
  const answer = await Promise.all([ask("class", query), refreshStudent()]).then(
    ([answer]) => answer,
    (error) => (error instanceof Refusal ? error : undefined),
  );
  if (request !== requests) return;
  timer = setTimeout(refresh, PAUSE_MS);
  if (answer instanceof Refusal) {
    state = { ...NOTHING, error: answer.message };
    showConnection("refused", "No access");
  } else {
    if (answer) [state, receivedAt] = [answer, Date.now()];
    showStatus(answer !== undefined, receivedAt);
  }
  show();
}

function show() {
  const { lab, students = [], mistakes, error = "" } = state;
  showChoices();
  showTexts(find("#mistakes"), mistakes);
  find("#error").hidden = !error;
  setText(find("#error p"), error);
  find("#class").hidden = !lab;
  if (error) closeStudent();
  showStudent();
  find("h1 a").setAttribute("href", linkInSection());

  const online = students.filter((student) => student.online).length;
  setText(
    find("#summary"),
    `${counted(students.length, "student")}, ${online} ${isStale() ? "were online" : "online"}`,
  );
  setText(find("#times"), lab?.times ?? "");
  showTexts(find("#warnings"), lab?.warnings ?? []);
  setText(find("#warnings summary"), `${counted(lab?.warnings.length ?? 0, "warning")} about the lab file`);

  const found = matching(students, search.value);
  const place = query.get("section") ? `in ${query.get("section")}` : "in this lab";
  find("#no-match").hidden = found.length > 0 || !search.value.trim();
  setText(find("#no-match span"), `No name, login or id ${place} matches “${search.value.trim()}”.`);
  for (const stage of document.querySelectorAll(".stage")) {
    const members = found.filter((student) => student.stage === stage.id).sort(inOrder);
    stage.toggleAttribute("hidden", stage.id === "no_credit" && members.length === 0);
    const cut = members.length > MOST_ROWS ? ` (first ${MOST_ROWS} shown)` : "";
    setText(find("h2 span", stage), `${members.length}${cut}`);
    showEach(find("ul", stage), "#row", members.slice(0, MOST_ROWS), showRow, (student) => student.name);
  }
}

function showChoices() {
  const section = query.get("section") ?? "";
  const sections = new Set([...state.sections, ...(state.lab?.sections ?? []), section]);
  sections.delete("");
  find("#filters").hidden = state.labs.length === 0;
  sectionChoice.hidden = sections.size === 0;
  const shown = state.labs.find(({ id }) => id === (state.lab?.id ?? query.get("lab")));
  showOptions(
    labChoice,
    shown ? state.labs : [{ id: "", name: "Choose a lab" }, ...state.labs],
    shown?.id ?? "",
  );
  const named = [...sections].map((name) => ({ id: name, name }));
  showOptions(sectionChoice, [{ id: "", name: "All sections" }, ...named], section);
}

/** @type {(select: HTMLSelectElement, options: {id: string, name: string}[], chosen: string) => void} */
function showOptions(select, options, chosen) {
  showEach(select, "#option", options, (option, { id, name }) => {
    if (option.getAttribute("value") !== id) option.setAttribute("value", id);
    setText(option, name);
  });
  if (select.value !== chosen) select.value = chosen;
}

/** @type {(card: HTMLElement, texts: string[]) => void} */
function showTexts(card, texts) {
  card.hidden = texts.length === 0;
  showEach(find("ul", card), "#text-item", texts, setText);
}

/** @type {(row: HTMLElement, student: Student) => void} */
function showRow(row, student) {
  const { name, full_name, section, stuck } = student;
  const isStranger = !student.on_roster && state.students?.some((other) => other.on_roster) === true;
  setText(find(".name", row), full_name || name);
  const { possible = "", tasks = 0 } = state.lab ?? {};
  const isShort = ["done", "no_credit"].includes(student.stage) && Number(student.points) < Number(possible);
  setText(find(".points", row), `${student.points}/${possible} points`);
  find(".points", row).classList.toggle("short", isShort);
  const passed = student.passed > 0 && `${student.passed} of ${counted(tasks, "task")}`;
  setText(
    find(".about", row),
    joined(Boolean(full_name) && name, section, passed, isStranger && "not on the roster", student.typo),
  );
  setText(find(".presence", row), presence(student, state.now));
  find(".presence", row).classList.toggle("online", student.online && !isStale());
  find(".why", row).hidden = !stuck;
  find(".message", row).hidden = !stuck;
  setText(find(".why code", row), stuck?.why ?? "");
  const place = stuck?.task ? `on ${stuck.task}` : "before any round";
  setText(find(".why span", row), stuck ? `${place} for ${duration(state.now - stuck.since)}` : "");
  setText(find(".message", row), stuck?.message ?? "");
  find("button", row).onclick = () => {
    openStudent(state.lab?.id ?? "", student);
    refresh();
  };
}

/** Longest stuck first, and otherwise by name. @type {(a: Student, b: Student) => number} */
function inOrder(a, b) {
  const longer = a.stage === "stuck" && a.stuck && b.stuck ? a.stuck.since - b.stuck.since : 0;
  return longer || ALPHABET.compare(a.full_name || a.name, b.full_name || b.name);
}

for (const choice of [labChoice, sectionChoice]) {
  choice.addEventListener("change", () => {
    if (choice.value) query.set(choice.id, choice.value);
    else query.delete(choice.id);
    history.replaceState(null, "", `?${query}${location.hash}`);
    refresh();
  });
}
search.addEventListener("input", show);
find("#no-match button").addEventListener("click", () => {
  search.value = "";
  show();
});
document.addEventListener("visibilitychange", refresh);
addEventListener("hashchange", refresh);
refresh();
