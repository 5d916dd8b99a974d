import { element } from "../dom";
import type { Choice, Keys } from "../parts";
import type { Context } from "../selection";
import { Tabs } from "./tabs";

export function renderChoice({ options }: Choice, { selection, render }: Context): HTMLElement {
  const panes = options.map(({ label, part }) => ({ label, build: () => render(part) }));
  const tabs = new Tabs(panes, () => selection.announce());

  // A new selection brings up the option that holds it, but the user may then look elsewhere.
  let followed: Keys | undefined;
  selection.follow((keys) => {
    if (keys === followed || keys !== selection.chosen) return;
    followed = keys;
    const holds = options.map((option) => option.holds.includes(keys[0] ?? ""));
    if (!holds[tabs.current]) tabs.show(holds.indexOf(true));
  });
  tabs.show(0);
  return element("div", "choice", tabs.list, tabs.panel);
}
