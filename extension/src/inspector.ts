import { element, onKeys, withAttributes } from "./dom";
import type { Inspector, Keys } from "./parts";
import { contextFor } from "./render";
import { type Ask, Selection } from "./selection";
import { stepVisibleStepper } from "./widgets/stepper";
import { Tabs } from "./widgets/tabs";

declare const STYLES: string;

/** Shows an inspector in `parent`, and returns the function that takes it away. */
export function mount(parent: HTMLElement, inspector: Inspector, ask: Ask): () => void {
  let chosen: Keys | undefined;
  const announce = () => {
    above.announce(chosen);
    selections[tabs.current]?.announce(chosen);
  };
  const share = (keys: Keys) => {
    chosen = keys;
    announce();
  };
  const selections: Selection[] = inspector.tabs.map(() => new Selection(share));
  const above = new Selection(share);
  const panes = inspector.tabs.map(({ label, part }, i) => ({
    label,
    build: () => contextFor(selections[i] as Selection, ask).render(part),
  }));
  const tabs: Tabs = new Tabs(panes, announce);
  tabs.show(inspector.tabs.findIndex((tab) => tab.label === inspector.opening_tab));

  const { render } = contextFor(above, ask);
  const notices = inspector.notices.map(render);
  const answers = inspector.answers.map((part) => element("div", "panel", render(part)));
  const header = element("header", "", tabs.list, element("span", "muted", inspector.caption));
  const root = element("section", "inspector", ...notices, ...answers, header, tabs.panel);
  if (!inspector.tabs.length && !inspector.caption) header.remove();
  onKeys(tabs.panel, {
    ArrowLeft: () => stepVisibleStepper(tabs.panel, -1),
    ArrowRight: () => stepVisibleStepper(tabs.panel, 1),
  });
  onKeys(root, { Escape: () => share([]) });

  // A shadow root keeps the notebook's styles out, and the attribute its shortcuts, such as "d d".
  const host = withAttributes(element("div", "tfnb-live"), {
    "data-lm-suppress-shortcuts": "true",
  });
  host.attachShadow({ mode: "open" }).append(element("style", "", STYLES), root);
  parent.append(host);
  announce();
  return () => host.remove();
}
