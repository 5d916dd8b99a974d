import { element } from "../dom";
import type { Listing } from "../parts";
import { type Context, light } from "../selection";
import { reveal } from "./table";

/** Shows lines of source, with the expression of the selected op marked. */
export function renderListing({ lines }: Listing, { selection }: Context): HTMLElement {
  const keys = lines.map((line) => line.keys);
  const rows = lines.map((line) => {
    const row = element("div");
    row.addEventListener("click", () => selection.choose(line.keys));
    return row;
  });
  const node = element("div", "listing", ...rows);
  node.hidden = !lines.length;
  selection.follow((selected) => {
    lines.forEach(({ label, text, spans }, i) => {
      const [, start = 0, end = 0] = spans.find(([key]) => key === selected[0]) ?? [];
      const piece = (from: number, to?: number) => [...text].slice(from, to).join("");
      const marked = element("span", "marked", piece(start, end));
      rows[i]?.replaceChildren(
        element("span", "muted", label),
        piece(0, start),
        marked,
        piece(end),
      );
    });
    const row = rows[light(rows, keys, selected)];
    if (row) reveal(node, row);
  });
  return node;
}
