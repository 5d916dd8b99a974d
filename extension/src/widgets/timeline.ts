import { clamp, element, onKeys, withAttributes } from "../dom";
import type { Timeline } from "../parts";
import { type Context, light } from "../selection";
import { type Movable, makeMovable } from "./gestures";

const SHORTEST_WINDOW_US = 1;
const TICKS = 6;

export function renderTimeline(timeline: Timeline, { selection }: Context): HTMLElement {
  const marks = timeline.lanes
    .flatMap((lane, row) => lane.blocks.map((block) => ({ ...block, row })))
    .sort((a, b) => a.start - b.start || b.duration - a.duration)
    .map((block) => {
      const node = element("div", `block ${block.category}`, element("span", "", block.label));
      node.title = block.label;
      node.style.setProperty("--row", String(block.row));
      return { ...block, node };
    });
  const nodes = marks.map((mark) => mark.node);
  const keys = marks.map((mark) => mark.keys);
  const axis = element("div", "axis");
  const surface = withAttributes(element("div", "surface", axis, ...nodes), {
    role: "application",
    "aria-label": "Timeline. Up and Down pick a block; with Shift, arrows pan.",
  });

  const whole = timeline.end - timeline.start;
  let [from, length] = [timeline.start, whole];
  const look = (newFrom: number, newLength: number) => {
    length = newLength;
    from = clamp(newFrom, timeline.start, timeline.end - length);
    for (const { node, start, duration } of marks) {
      // Cropping a block to the window keeps its label in sight.
      const left = clamp((start - from) / length, -0.01, 1.01);
      const right = clamp((start + duration - from) / length, -0.01, 1.01);
      node.style.left = `${left * 100}%`;
      node.style.width = `${(right - left) * 100}%`;
    }
    axis.replaceChildren(...ticks(from, length));
  };
  const movable: Movable = {
    pan: (dx) => look(from - (dx / surface.clientWidth) * length, length),
    zoom: (factor, x) => {
      const newLength = clamp(length / factor, SHORTEST_WINDOW_US, whole);
      look(from + (x / surface.clientWidth) * (length - newLength), newLength);
    },
    fit: () => look(timeline.start, whole),
  };
  movable.fit();

  let current = -1;
  const choose = (index: number) => selection.choose(keys[clamp(index, 0, keys.length - 1)] ?? []);
  nodes.forEach((node, i) => {
    node.addEventListener("click", () => choose(i));
  });
  onKeys(surface, { ArrowUp: () => choose(current - 1), ArrowDown: () => choose(current + 1) });
  selection.follow((selected) => {
    current = light(nodes, keys, selected);
    const mark = marks[current];
    if (mark && (mark.start > from + length || mark.start + mark.duration < from)) {
      look(mark.start - length / 2, length);
    }
  });

  const titles = timeline.lanes.map((lane) => element("div", "", lane.title));
  const buttons = makeMovable(surface, movable);
  const node = element("div", "timeline", element("div", "lanes", ...titles), surface, buttons);
  node.style.setProperty("--rows", String(timeline.lanes.length));
  return node;
}

/** Returns marks at round times. */
function ticks(from: number, length: number): HTMLElement[] {
  const power = 10 ** Math.floor(Math.log10(length / TICKS));
  const step = power * ([1, 2, 5].find((n) => n * power * TICKS >= length) ?? 10);
  const end = from + length;
  const [unit, size] = end >= 1e6 ? ["s", 1e6] : end >= 1e3 ? ["ms", 1e3] : ["µs", 1];
  const marks = [];
  for (let n = Math.ceil(from / step); n * step <= end; n++) {
    const mark = element("span", "", `${Number(((n * step) / size).toPrecision(12))} ${unit}`);
    mark.style.left = `${((n * step - from) / length) * 100}%`;
    marks.push(mark);
  }
  return marks;
}
