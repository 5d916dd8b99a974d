import { element, onKeys, withAttributes } from "../dom";

export type Pane = { label: string; build: () => HTMLElement };

/** A row of tabs over a panel. A pane is built when it is first shown. */
export class Tabs {
  readonly list = withAttributes(element("div", "tabs"), { role: "tablist" });
  readonly panel = withAttributes(element("div", "panel"), { role: "tabpanel", tabindex: -1 });
  current = -1;
  readonly #panes: Pane[];
  readonly #buttons: HTMLButtonElement[];
  readonly #built = new Map<number, HTMLElement>();

  constructor(panes: Pane[], onSwitch: () => void) {
    this.#panes = panes;
    this.#buttons = panes.map(({ label }, i) => {
      const tab = withAttributes(element("button", "", label), { type: "button", role: "tab" });
      tab.addEventListener("click", () => {
        this.show(i);
        // From here on the arrow keys belong to the pane.
        this.panel.focus({ preventScroll: true });
        onSwitch();
      });
      return tab;
    });
    this.list.append(...this.#buttons);
    const move = (by: number) => {
      this.show((this.current + by + panes.length) % panes.length);
      this.#buttons[this.current]?.focus();
      onSwitch();
    };
    onKeys(this.list, { ArrowLeft: () => move(-1), ArrowRight: () => move(1) });
  }

  show(index: number): void {
    const pane = this.#panes[index];
    if (!pane) return;
    this.current = index;
    const content = this.#built.get(index) ?? pane.build();
    this.#built.set(index, content);
    this.panel.replaceChildren(content);
    this.panel.ariaLabel = pane.label;
    this.#buttons.forEach((tab, i) => {
      withAttributes(tab, { "aria-selected": String(i === index), tabindex: i === index ? 0 : -1 });
    });
  }
}
