import { element, onKeys, withAttributes } from "../dom";
import type { Explorer } from "../parts";

/** A field that finds nodes by name, label or type. Enter goes from one match to the next. */
export class Search {
  readonly node: HTMLElement;
  /** The paths of the nodes that match, exact matches first. */
  matches: string[] = [];

  constructor(index: Explorer["index"], onChange: () => void, onGo: (path: string) => void) {
    const field = withAttributes(element("input"), {
      type: "search",
      placeholder: "Find a node",
      "aria-label": "Find a node",
    });
    const count = withAttributes(element("span", "muted found-count"), { role: "status" });
    let current = -1;
    field.addEventListener("input", () => {
      const wanted = field.value.trim().toLowerCase();
      const found = wanted ? index.filter(([, words]) => words.toLowerCase().includes(wanted)) : [];
      const isExact = (words: string) => words.toLowerCase().split(" ").includes(wanted);
      const ranked = found.map(([path, words]) => ({ path, rank: isExact(words) ? 0 : 1 }));
      this.matches = ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path);
      current = -1;
      count.textContent = wanted && `${found.length.toLocaleString("en")} found`;
      onChange();
    });
    const go = (by: number) => () => {
      const total = this.matches.length;
      if (!total) return;
      current = (Math.max(current, -by) + by + total) % total;
      count.textContent = `${current + 1} of ${total.toLocaleString("en")}`;
      onGo(this.matches[current] as string);
    };
    onKeys(field, { Enter: go(1), "Shift+Enter": go(-1) });
    this.node = element("div", "search", field, count);
  }
}
