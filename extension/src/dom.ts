type Attributes = Record<string, string | number>;

/** Makes an element. Strings become text nodes, so nothing given here is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function svgElement<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
): SVGElementTagNameMap[Tag] {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

export function withAttributes<T extends Element>(node: T, attributes: Attributes): T {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

export function button(label: string, description: string, action: () => void): HTMLButtonElement {
  const node = element("button", "", label);
  node.addEventListener("click", action);
  return withAttributes(node, { type: "button", title: description, "aria-label": description });
}

/** Handles keys by name, such as "ArrowUp" or "Shift+ArrowUp", and keeps them from the notebook. */
export function onKeys(node: HTMLElement, actions: Record<string, () => void>): void {
  node.addEventListener("keydown", (event) => {
    // In a field the keys are for typing, unless it is the field that asks for them.
    if (event.target !== node && (event.target as Element).matches("input, select")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const shifted = event.shiftKey && event.key.length > 1;
    const action = actions[shifted ? `Shift+${event.key}` : event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}

export function select(description: string, labels: string[], action: (index: number) => void) {
  const node = element("select", "", ...labels.map((label) => element("option", "", label)));
  node.addEventListener("change", () => action(node.selectedIndex));
  return withAttributes(node, { title: description, "aria-label": description });
}

/** Has the browser save text as a file. */
export function save(filename: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text]));
  withAttributes(element("a"), { href: url, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
