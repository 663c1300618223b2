// Finds students by what an assistant can type on any keyboard.

// The root collation takes a letter with an accent or a stroke for its plain one: ł for l, and ø for o.
const LETTERS = new Intl.Collator("en", { sensitivity: "base" });
const SPELLINGS = [..."abcdefghijklmnopqrstuvwxyz", "ae", "oe", "ss"];
/** The collation holds these for letters of their own. @type {Map<string, string>} */
const plainLetters = new Map(Object.entries({ ı: "i", þ: "th" }));

/** @param {string} letter */
function plainLetter(letter) {
  const plain = plainLetters.get(letter) ?? SPELLINGS.find((each) => LETTERS.compare(each, letter) === 0);
  plainLetters.set(letter, plain ?? letter);
  return plain ?? letter;
}

/** The words of a text, without case, accents or apostrophes. @type {(text: string) => string[]} */
const words = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'‘’ʻʼ`]/gu, "")
    .replace(/\P{ASCII}/gu, plainLetter)
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Those who have every typed word, in any order, somewhere in their name, login or id.
 * @param {import("./api.js").Student[]} students
 * @param {string} typed
 */
export function matching(students, typed) {
  const wanted = words(typed);
  if (wanted.length === 0) return students;
  return students.filter(({ full_name, name, student_id }) => {
    const text = [full_name, name, student_id].map((part) => words(part ?? "").join("")).join(" ");
    return wanted.every((word) => text.includes(word));
  });
}
