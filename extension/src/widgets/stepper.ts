import { button, clamp, element, withAttributes } from "../dom";
import type { Stepper } from "../parts";
import { type Context, closest } from "../selection";

const STEP_EVENT = "tfnb-step";
const STEPS_MEASURED = 24;

/** Lets the arrow keys step from anywhere in a tab. */
export function stepVisibleStepper(panel: HTMLElement, by: number): void {
  panel.querySelector(".stepper")?.dispatchEvent(new CustomEvent(STEP_EVENT, { detail: by }));
}

export function renderStepper({ title, steps, listing }: Stepper, context: Context): HTMLElement {
  const keys = steps.map((step) => step.keys);
  let current = 0;
  const go = (index: number) => {
    current = clamp(index, 0, steps.length - 1);
    context.selection.choose(keys[current] ?? []);
  };

  const position = element("span", "position");
  const slider = withAttributes(element("input"), {
    type: "range",
    min: 0,
    max: steps.length - 1,
    "aria-label": title,
  });
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  const controls = element(
    "div",
    "controls",
    element("span", "strong", title),
    button("←", "Previous step", () => go(current - 1)),
    button("→", "Next step", () => go(current + 1)),
    position,
    slider,
    element("span", "muted hint", "or the arrow keys"),
  );
  const body = withAttributes(element("div", "step"), { "aria-live": "polite" });
  // Unseen steps lie under the one shown, so that the height stays still as the steps go by.
  const unseen = steps.slice(0, STEPS_MEASURED).map(({ part }) => context.render(part));
  const node = element(
    "div",
    "stepper",
    controls,
    context.render(listing),
    element("div", "steps", body, ...unseen),
  );
  node.addEventListener(STEP_EVENT, (event) => go(current + (event as CustomEvent<number>).detail));

  context.selection.suggest(keys[0] ?? []);
  context.selection.follow((selected) => {
    const index = keys[current] === selected ? current : closest(keys, selected);
    node.classList.toggle("idle", index < 0);
    if (index >= 0) current = index;
    position.textContent = `step ${current + 1} of ${steps.length}`;
    slider.valueAsNumber = current;
    slider.style.setProperty("--done", `${(100 * current) / Math.max(steps.length - 1, 1)}%`);
    const step = steps[current];
    if (step) body.replaceChildren(context.render(step.part));
  });
  return node;
}
