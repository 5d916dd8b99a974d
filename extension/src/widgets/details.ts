import { element, withAttributes } from "../dom";
import type { Details } from "../parts";
import { type Context, closest } from "../selection";

export function renderDetails(details: Details, { selection, render }: Context): HTMLElement {
  const node = withAttributes(element("div", "details"), { "aria-live": "polite" });
  const keys = details.entries.map((entry) => entry.keys);
  // An entry keeps its state, such as a slice, while others are shown.
  const built = new Map<number, HTMLElement>();
  let shown: number | undefined;
  selection.suggest(details.opening);
  selection.follow((selected) => {
    const index = closest(keys, selected);
    if (index === shown) return;
    shown = index;
    const content = built.get(index) ?? render(details.entries[index]?.part ?? details.otherwise);
    built.set(index, content);
    node.replaceChildren(content);
  });
  return node;
}
