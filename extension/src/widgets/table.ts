import { clamp, element, onKeys } from "../dom";
import type { Column, Table } from "../parts";
import { type Context, light } from "../selection";
import { renderPhrase } from "./phrase";

export function renderTable(table: Table, { selection }: Context): HTMLElement {
  const titles = table.columns.map((column) => element("th", classOf(column), column.title));
  const keys = table.rows.map((row) => row.keys);
  const rows = table.rows.map((row) => {
    const cells = row.cells.map((phrase, i) => {
      const cell = element("td", classOf(table.columns[i]), ...renderPhrase(phrase));
      cell.title = cell.textContent ?? "";
      return cell;
    });
    const group = element("tbody", row.tone, element("tr", "", ...cells));
    if (row.note) {
      const note = element("td", "note", row.note);
      note.colSpan = cells.length - 1;
      group.append(element("tr", "", element("td"), note));
    }
    return group;
  });
  const head = element("thead", "", element("tr", "", ...titles));
  const scroller = element("div", "table", element("table", "", head, ...rows));
  if (table.left_out) {
    const rest = `${table.left_out.toLocaleString("en")} more ${table.left_out > 1 ? "rows" : "row"}`;
    scroller.append(element("p", "muted", `… ${rest} left out`));
  }
  if (!keys.some((rowKeys) => rowKeys.length)) return scroller;

  let current = -1;
  const choose = (index: number) => {
    current = clamp(index, 0, rows.length - 1);
    selection.choose(keys[current] ?? []);
  };
  rows.forEach((row, i) => {
    row.addEventListener("click", () => choose(i));
  });
  scroller.tabIndex = 0;
  onKeys(scroller, { ArrowUp: () => choose(current - 1), ArrowDown: () => choose(current + 1) });
  selection.follow((selected) => {
    const found = light(rows, keys, selected);
    // Rows may share their keys; the one that was chosen stays the current one.
    if (keys[current] !== selected) current = found;
    const row = rows[current];
    if (row) reveal(scroller, row, head.offsetHeight);
  });
  return scroller;
}

function classOf(column: Column | undefined): string {
  return column?.numeric ? "numeric" : column?.wide ? "wide" : "";
}

/** Scrolls the rows alone, where `scrollIntoView` would move the notebook too. */
export function reveal(scroller: HTMLElement, row: HTMLElement, headHeight = 0): void {
  const lowest = row.offsetTop + row.offsetHeight - scroller.clientHeight;
  scroller.scrollTop = clamp(scroller.scrollTop, lowest, row.offsetTop - headHeight);
}
