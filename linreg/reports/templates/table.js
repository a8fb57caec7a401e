// Sorts and filters the tables of scores. Without it they are all shown, as they are on paper.
const controls = document.getElementById("controls");
const tables = [...document.querySelectorAll(".scores")];
const normalizeText = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filterRows() {
  const { table, group, name } = Object.fromEntries(new FormData(controls));
  for (const section of tables) section.hidden = section.id !== table;
  for (const row of document.querySelectorAll(`#${table} tbody tr`)) {
    row.hidden = !row.dataset.has.includes(group) || !normalizeText(row.cells[0].textContent).includes(normalizeText(name.trim()));
  }
  document.getElementById("no-match").hidden = document.querySelector(`#${table} tbody tr:not([hidden])`) !== null;
}

function sortRows(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const cell of heading.parentElement.cells) cell.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const getText = (row) => row.cells[heading.cellIndex].textContent;
  const getPoints = (row) => (isNaN(getText(row)) ? -1 : Number(getText(row)));
  const compareRows = heading.cellIndex ? (a, b) => getPoints(a) - getPoints(b) : (a, b) => getText(a).localeCompare(getText(b));
  const rows = [...body.rows].sort((a, b) => sign * compareRows(a, b));
  body.replaceChildren(...rows);
}

controls.hidden = false;
controls.addEventListener("input", filterRows);
controls.addEventListener("submit", (event) => event.preventDefault());
for (const button of document.querySelectorAll(".scores [role=button]")) {
  button.addEventListener("click", () => sortRows(button.parentElement));
  button.addEventListener("keydown", (event) => event.key === "Enter" && sortRows(button.parentElement));
}
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
// After Back, the browser restores the controls once this script has run, and fires no input event.
addEventListener("pageshow", filterRows);
filterRows();
