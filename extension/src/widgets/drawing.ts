import { button, clamp, element, onKeys, save, svgElement, withAttributes } from "../dom";
import type { Drawing } from "../parts";
import { type Context, light } from "../selection";
import { Camera } from "./camera";
import { standalone } from "./export";
import { makeMovable } from "./gestures";

export type Drawn = { node: HTMLElement; surface: HTMLElement; boxes: SVGGElement[] };

/** Shows a drawing. It opens on what is selected, or else on the box at `start`. */
export function renderDrawing(drawing: Drawing, { selection }: Context, start = 0): Drawn {
  const scene = svgElement("g", { class: "scene" });
  scene.innerHTML = drawing.svg; // Made, and escaped, by tfnb/notebook/_views/drawing/svg.py.
  const svg = svgElement("svg");
  svg.append(scene);
  const surface = withAttributes(element("div", "surface", svg), {
    role: "application",
    "aria-label": `Graph of ${drawing.title}. Up and Down pick a node; with Shift, arrows pan.`,
  });
  const camera = new Camera(surface, scene, drawing);
  const buttons = makeMovable(surface, camera);
  buttons.append(
    button("SVG", "Save as SVG", () => save(`${drawing.title}.svg`, standalone(scene, drawing))),
  );
  const node = element("div", "drawing", surface, buttons);
  node.style.setProperty("--height", `${drawing.height + 8}px`);

  const boxes = [...scene.querySelectorAll<SVGGElement>(".node")];
  const edges = [...scene.querySelectorAll<SVGGElement>(".edge")];
  const stepped = [...scene.querySelectorAll<SVGElement>("[data-step]")];
  let current = -1;
  const choose = (index: number) => {
    current = clamp(index, 0, boxes.length - 1);
    selection.choose(drawing.node_keys[current] ?? []);
  };
  boxes.forEach((box, i) => {
    box.addEventListener("click", () => choose(i));
  });
  onKeys(surface, { ArrowUp: () => choose(current - 1), ArrowDown: () => choose(current + 1) });

  let width = 0;
  const reveal = () => {
    const box = boxes[current];
    if (box && width && surface.isConnected) camera.reveal(box.getBBox());
  };
  selection.follow((selected) => {
    const found = light(boxes, drawing.node_keys, selected);
    if (drawing.node_keys[current] !== selected) current = found;
    const step = drawing.step_keys.indexOf(selected[0] ?? "");
    for (const edge of edges) {
      const ends = edge.dataset.ends?.split(" ") ?? [];
      edge.classList.toggle("lit", step < 0 && ends.includes(String(current)));
    }
    for (const each of stepped) {
      const own = Number(each.dataset.step);
      each.classList.toggle("now", own === step);
      each.classList.toggle("ahead", step >= 0 && own > step);
    }
    reveal();
  });

  // The surface has no size until the notebook attaches it.
  new ResizeObserver(() => {
    if (!surface.clientWidth || surface.clientWidth === width) return;
    width = surface.clientWidth;
    camera.open();
    // A wide drawing may have nothing at the middle of its top.
    const first = boxes[start];
    if (first) camera.reveal(first.getBBox());
    if (!start) reveal();
  }).observe(surface);
  return { node, surface, boxes };
}
