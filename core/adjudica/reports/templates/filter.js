const search = document.querySelector("#filters input");
const choices = [...document.querySelectorAll("#filters select")];
const count = document.querySelector("#filters output");
const more = document.querySelector("#more");
const rows = [...document.querySelectorAll("#listing tbody tr")].map((row) => {
  const cells = [...row.cells].map((cell) => cell.textContent);
  return { row, cells, words: cells.join(" ").toLowerCase() };
});
const PAGE = 100;

function holds(cell, value) {
  return cell.split("; ").some((part) => part === value || part.startsWith(`${value}, `));
}

function show(limit) {
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = choices.filter((choice) => choice.selectedIndex > 0);
  let matches = 0;
  for (const entry of rows) {
    const fits =
      words.every((word) => entry.words.includes(word)) &&
      chosen.every((choice) => holds(entry.cells[choice.dataset.column], choice.value));
    entry.row.hidden = !fits || ++matches > limit;
  }
  count.value = `${matches.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  more.hidden = matches <= limit;
  more.onclick = () => show(limit + 5 * PAGE);
}

document.querySelector("#filters").hidden = false;
document.querySelector("#filters").addEventListener("input", () => show(PAGE));
show(PAGE);
