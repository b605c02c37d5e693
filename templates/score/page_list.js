// Finds and sorts the report's pages, in the lists that hold them.

/** @typedef {{ row: HTMLDetailsElement, path: string, address: string, rank: number, size: number }} Page */

/** A search with more matches than this leaves their sections closed. */
const MOST_OPENED = 300;

/** @type {(id: string) => HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {(selector: string) => HTMLDetailsElement[]} */
const rows = (selector) => /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll(selector)]);
const { compare } = new Intl.Collator("en", { numeric: true });

/** @type {Record<string, (a: Page, b: Page) => number>} */
const ORDERS = {
  faults: (a, b) => a.rank - b.rank,
  path: (a, b) => compare(a.path, b.path),
  size: (a, b) => b.size - a.size,
};

/**
 * What the spellings of an address have in common: no origin, anchor, `index.html`, last slash or escapes.
 * @param {string} text
 * @returns {string}
 */
function addressOf(text) {
  const path = text
    .replace(/^(https?:\/\/[^/?#]*|[\w.-]+(\.[a-z]{2,}|:\d+)(?=\/))/i, "")
    .replace(/#.*/, "")
    .replace(/(\/index)?\.html?(?=$|\?)/i, "")
    .replace(/\/(?=$|\?)/, "");
  try {
    return decodeURI(path).toLowerCase();
  } catch {
    return path.toLowerCase();
  }
}

/** @type {Page[]} */
const pages = rows(".page").map((row, rank) => {
  const path = row.querySelector("code")?.textContent ?? "";
  const size = Number.parseInt(row.querySelector("small")?.textContent ?? "0", 10);
  return { row, path, address: addressOf(path), rank, size };
});

/**
 * A whole URL finds its own page, with its query or else without. Any other text finds the paths with all its words.
 * @param {string} typed
 * @returns {Page[]}
 */
function matches(typed) {
  const address = addressOf(typed);
  const spellings = /^https?:|#|\.html?$/i.test(typed) ? [address, address.split("?")[0]] : [];
  const own = spellings.map((one) => pages.filter((page) => page.address === one)).find((same) => same.length > 0);
  const words = address.split(/\s+/);
  return own ?? pages.filter((page) => words.every((word) => page.address.includes(word)));
}

/** @returns {void} */
function search() {
  const typed = byId("path").value.trim();
  const fault = document.querySelector("[name=pages]:checked")?.id.replace("only-", "") ?? "every-page";
  /** @type {(page: Page) => boolean} */
  const isChosen = ({ row }) =>
    fault === "every-page" || (fault === "faults" ? !row.classList.contains("sound") : row.classList.contains(fault));
  const found = new Set(matches(typed).filter(isChosen));
  for (const page of pages) {
    page.row.hidden = !found.has(page);
    if (typed && found.size === 1) page.row.open = found.has(page);
  }
  for (const section of rows(".section")) {
    section.hidden = !section.querySelector(".page:not([hidden])");
    if (typed) section.open = found.size <= MOST_OPENED;
  }
  byId("shown").textContent = found.size < pages.length ? `${found.size} of ${pages.length} pages match.` : "";
}

byId("path").addEventListener("input", search);
for (const choice of document.querySelectorAll("[name=pages]")) {
  choice.addEventListener("change", search);
}
byId("order").addEventListener("change", () => {
  for (const { row } of pages.sort(ORDERS[byId("order").value])) {
    row.parentElement?.append(row);
  }
});
byId("finder").hidden = false;
