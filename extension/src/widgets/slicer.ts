import { clamp, element, select, withAttributes } from "../dom";
import type { Part, Slicer } from "../parts";
import type { Context } from "../selection";
import { POINT_EVENT } from "./picture";
import { Asker } from "./remote";

const ROLES = ["fixed", "rows", "columns"];

/** Shows one slice of a tensor, under the controls for each axis. */
export function renderSlicer(slicer: Slicer, { ask, render }: Context): HTMLElement {
  const { sizes, room, movable } = slicer;
  const [axes, index] = [[...slicer.axes], [...slicer.index]];
  const asker = new Asker<Part>(ask, slicer.question);
  const content = element("div", "slice", render(slicer.part));
  const last = (axis: number) => Math.max((sizes[axis] ?? 0) - (room[axes.indexOf(axis)] ?? 1), 0);

  const update = async () => {
    for (const control of controls) control.refresh();
    const part = await asker.request([[...axes], [...index]]);
    if (part) content.replaceChildren(render(part));
  };
  const move = (axis: number, position: number) => {
    index[axis] = clamp(Math.round(position) || 0, 0, last(axis));
  };
  // An axis that takes a role hands its own to the one that had it.
  const assign = (axis: number, role: number) => {
    const own = axes.indexOf(axis);
    const spare = sizes.findLastIndex((_, other) => !axes.includes(other));
    if (role >= 0) {
      if (own >= 0) axes[own] = axes[role] as number;
      axes[role] = axis;
    } else if (own >= 0 && spare >= 0) axes[own] = spare;
    index.forEach((position, each) => {
      move(each, position);
    });
    update();
  };

  const controls = sizes.map((size, axis) => {
    const role = select(`Role of axis ${axis}`, ROLES, (choice) => assign(axis, choice - 1));
    const fields = ["range", "number"].map((type) => {
      const field = withAttributes(element("input"), { type, min: 0 });
      field.ariaLabel = `${type === "range" ? "Slide along" : "Position on"} axis ${axis}`;
      field.addEventListener("input", () => {
        if (!field.value) return;
        move(axis, field.valueAsNumber);
        update();
      });
      return field;
    });
    const refresh = () => {
      role.selectedIndex = axes.indexOf(axis) + 1;
      for (const field of fields) {
        field.max = String(last(axis));
        field.valueAsNumber = index[axis] ?? 0;
        field.hidden = last(axis) === 0;
      }
    };
    refresh();
    const name = element("span", "muted", `axis ${axis}`);
    const whole = element("span", "muted", `of ${size.toLocaleString("en")}`);
    return {
      refresh,
      node: element("div", "axis-controls", name, movable ? role : "", ...fields, whole),
    };
  });

  content.addEventListener(POINT_EVENT, (event) => {
    const shares = (event as CustomEvent<number[]>).detail.slice(-axes.length);
    axes.forEach((axis, i) => {
      move(axis, (shares[i] ?? 0) * (sizes[axis] ?? 0) - (room[i] ?? 0) / 2);
    });
    update();
  });
  const panel = element("div", "axes", ...controls.map((control) => control.node));
  return element("div", "stack slicer", panel, asker.status, content);
}
