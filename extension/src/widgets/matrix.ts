import { element, withAttributes } from "../dom";
import type { Matrix } from "../parts";

const MAX_COLUMNS_WITH_TEXT = 10;

/** Shows a narrow matrix as numbers on their shades, and a wide one as a heat map. */
export function renderMatrix({ texts, shades }: Matrix): HTMLElement {
  const columns = texts[0]?.length ?? 0;
  const shaded = shades.some((row) => row.some((shade) => shade !== 0));
  const heatMap = columns > MAX_COLUMNS_WITH_TEXT && texts.length > 1 && shaded;
  const grid = element("div", heatMap ? "matrix heat" : "matrix");
  grid.style.setProperty("--columns", String(columns));
  grid.style.setProperty("--rows", String(texts.length));
  texts.forEach((row, y) => {
    row.forEach((text, x) => {
      const shade = shades[y]?.[x] ?? null;
      const sign = shade === null ? "not-finite" : shade < 0 ? "negative" : "";
      const cell = element("span", sign, heatMap ? (shade === null ? "×" : "") : text);
      cell.style.setProperty("--shade", String(Math.abs(shade ?? 0)));
      cell.title = `[${y}, ${x}] = ${text}`;
      grid.append(cell);
    });
  });
  if (!heatMap) return grid;
  withAttributes(grid, { role: "img", "aria-label": "heat map" });
  const legend = element("div", "legend muted", "+", element("span", "ramp"), "−");
  return element("div", "heat-map", grid, legend);
}
