// The report's table of pages. It reads them from the templates' lists, and draws one screenful at a time.

/** @typedef {{ path: string, text: string, template: string, group: Element, marks: Element[], faults: number }} Page */
/** @typedef {"path" | "template" | "faults"} Column */

const ROWS_SHOWN = 25;
/** A failure outweighs any number of partial results, and an accepted fault weighs nothing. */
const WEIGHTS = { fail: 1000, warn: 1 };

/** @type {(id: string) => HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const table = byId("page-table");
const headers = [...table.querySelectorAll("th button")].map((button) => /** @type {HTMLButtonElement} */ (button));
const { compare } = new Intl.Collator("en", { numeric: true });

/** @type {Record<Column, (a: Page, b: Page) => number>} */
const ASCENDING = {
  path: (a, b) => compare(a.path, b.path),
  template: (a, b) => compare(a.template, b.template),
  faults: (a, b) => a.faults - b.faults,
};

/** @type {Page[] | undefined} */
let byPath;
/** @type {Page[] | undefined} */
let sorted;
/** @type {Column} */
let column = "faults";
let isDescending = true;
let first = 0;

/**
 * A path as people type it, without percent-escapes where those are valid.
 * @param {string} path
 * @returns {string}
 */
function searchable(path) {
  try {
    return decodeURI(path).toLowerCase();
  } catch {
    return path.toLowerCase();
  }
}

/**
 * @param {Element} group Pages of one template with the same faults.
 * @returns {Page[]}
 */
function pagesOf(group) {
  const template = group.closest(".template")?.querySelector("code")?.textContent ?? "";
  const marks = [...group.querySelectorAll(".marks code")];
  const faults = marks.reduce((sum, mark) => sum + (WEIGHTS[mark.className] ?? 0), 0);
  const paths = [...group.querySelectorAll("pre")].flatMap((list) => list.textContent.split("\n"));
  return paths.map((path) => ({ path, text: searchable(path), template, group, marks, faults }));
}

/** @returns {Page[]} The pages that fit the search and the chosen fault, in order. Ties go by path. */
function found() {
  byPath ??= [...document.querySelectorAll(".alike")].flatMap(pagesOf).sort(ASCENDING.path);
  sorted ??= [...byPath].sort((a, b) => ASCENDING[column](a, b) * (isDescending ? -1 : 1));
  const typed = byId("path").value.trim();
  const words = searchable(typed.replace(/^https?:\/\/[^/]*/, "")).split(/\s+/);
  const choice = document.querySelector("[name=pages]:checked")?.id ?? "every-page";
  /** @type {(page: Page) => boolean} */
  const isChosen = (page) =>
    choice === "every-page" ||
    (choice === "only-faults" ? page.faults > 0 : page.group.classList.contains(choice.replace("only-", "")));
  return sorted.filter((page) => isChosen(page) && words.every((word) => page.text.includes(word)));
}

/**
 * @param {Element} mark A check's id, in the colour of its state.
 * @returns {HTMLAnchorElement}
 */
function linkTo(mark) {
  const link = document.createElement("a");
  link.href = `#check-${mark.textContent}`;
  link.title = byId(`title-${mark.textContent}`).textContent;
  link.append(mark.cloneNode(true));
  return link;
}

/**
 * @param {Page} page
 * @returns {HTMLTableRowElement}
 */
function rowOf(page) {
  const row = document.createElement("tr");
  row.insertCell().append(page.path);
  row.insertCell().append(page.template);
  const faults = row.insertCell();
  faults.className = "marks";
  faults.append(...(page.marks.length > 0 ? page.marks.flatMap((mark) => [linkTo(mark), " "]) : ["None"]));
  return row;
}

/**
 * @param {number} from The first row to show, from 0.
 * @returns {void}
 */
function draw(from) {
  table.hidden = !byId("by-page").checked;
  byId("templates").hidden = !table.hidden;
  if (table.hidden) return;
  first = from;
  const pages = found();
  const rows = pages.slice(first, first + ROWS_SHOWN).map(rowOf);
  table.querySelector("tbody")?.replaceChildren(...rows);
  byId("shown").textContent =
    rows.length > 0 ? `${first + 1} to ${first + rows.length} of ${pages.length}` : "No recorded page matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + rows.length >= pages.length;
  for (const header of headers) {
    const order = isDescending ? "descending" : "ascending";
    header.parentElement?.setAttribute("aria-sort", header.value === column ? order : "none");
  }
}

for (const header of headers) {
  header.addEventListener("click", () => {
    isDescending = header.value === column ? !isDescending : header.value === "faults";
    column = /** @type {Column} */ (header.value);
    sorted = undefined;
    draw(0);
  });
}
byId("path").addEventListener("input", () => {
  byId("by-page").checked = true;
  draw(0);
});
for (const choice of document.querySelectorAll("[name=pages], [name=view]")) {
  choice.addEventListener("change", () => draw(0));
}
byId("by-template").addEventListener("change", () => {
  byId("path").value = "";
});
byId("previous").addEventListener("click", () => draw(first - ROWS_SHOWN));
byId("next").addEventListener("click", () => draw(first + ROWS_SHOWN));
byId("finder").hidden = false;
draw(0);
