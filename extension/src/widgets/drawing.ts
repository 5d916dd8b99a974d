import { clamp, element, onKeys, svgElement, withAttributes } from "../dom";
import type { Drawing } from "../parts";
import { type Context, light } from "../selection";
import { Camera } from "./camera";
import { makeMovable } from "./gestures";

export function renderDrawing(drawing: Drawing, { selection }: Context): HTMLElement {
  const scene = svgElement("g", { class: "scene" });
  scene.innerHTML = drawing.svg; // Made, and escaped, by tfnb/notebook/_views/drawing/svg.py.
  const svg = svgElement("svg");
  svg.append(scene);
  const surface = withAttributes(element("div", "surface", svg), {
    role: "application",
    "aria-label": `Graph of ${drawing.title}. Up and Down pick a node; with Shift, arrows pan.`,
  });
  const camera = new Camera(surface, scene, drawing);
  const node = element("div", "drawing", surface, makeMovable(surface, camera));
  node.style.setProperty("--height", `${drawing.height + 16}px`);

  const boxes = [...scene.querySelectorAll<SVGGElement>(".node")];
  const edges = [...scene.querySelectorAll<SVGGElement>(".edge")];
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
    for (const edge of edges) {
      const ends = edge.dataset.ends?.split(" ") ?? [];
      edge.classList.toggle("lit", ends.includes(String(current)));
    }
    reveal();
  });

  // The surface has no size until the notebook attaches it.
  new ResizeObserver(() => {
    if (!surface.clientWidth || surface.clientWidth === width) return;
    width = surface.clientWidth;
    camera.open();
    // A wide drawing may have nothing at the middle of its top.
    const first = boxes[0];
    if (first) camera.reveal(first.getBBox());
    reveal();
  }).observe(surface);
  return node;
}
