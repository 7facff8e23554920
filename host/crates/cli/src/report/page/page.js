// Sorts the tables and filters the machines. The page is complete without it.

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const table = heading.closest("table");
  const rows = [...table.tBodies[0].rows];
  const cell = (row) => row.cells[heading.cellIndex];
  const isNumber = "value" in cell(rows[0]).dataset;
  const order = heading.ariaSort;
  const isDescending = order ? order === "ascending" : isNumber;
  const texts = new Intl.Collator("en", { numeric: true });
  const compare = (one, other) =>
    isNumber
      ? cell(one).dataset.value - cell(other).dataset.value
      : texts.compare(cell(one).textContent, cell(other).textContent);
  rows.sort((one, other) => (isDescending ? compare(other, one) : compare(one, other)));
  table.tBodies[0].append(...rows);
  for (const other of heading.parentElement.cells) {
    other.ariaSort = null;
  }
  heading.ariaSort = isDescending ? "descending" : "ascending";
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

const search = document.querySelector(".search");
search.hidden = false;
search.addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  const rows = [...document.querySelectorAll("#machines tbody tr")];
  for (const row of rows) {
    row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  search.querySelector("output").textContent = wanted ? `${shown} of ${rows.length}` : "";
});
