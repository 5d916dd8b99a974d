import { button, element, onKeys, select, svgElement } from "../dom";
import type { Explorer, Keys, Part, Scene } from "../parts";
import { type Context, Selection } from "../selection";
import { type Drawn, renderDrawing } from "./drawing";
import { renderPhrase } from "./phrase";
import { Asker } from "./remote";
import { Search } from "./search";

type Wish = { sideways: boolean; constants: boolean; open: string[] | "all" };

const isWithin = (path: string, outer: string) => `${path}/`.startsWith(`${outer}/`);

export function renderExplorer(explorer: Explorer, context: Context): HTMLElement {
  return new GraphExplorer(explorer, context).node;
}

/** A graph with its tools. The kernel lays it out anew whenever its shape is to change. */
class GraphExplorer {
  readonly node: HTMLElement;
  readonly #context: Context;
  readonly #asker: Asker<Scene | Part>;
  readonly #search: Search;
  readonly #stage = element("div", "stack");
  readonly #legend = element("span", "legend");
  readonly #turn = button("sideways", "Draw from left to right", () =>
    this.#change({ sideways: !this.#sideways }),
  );
  readonly #constants = button("constants", "Show constants", () =>
    this.#change({ constants: !this.#scene.constants }),
  );
  #scene: Scene;
  #sideways = false;
  #colouring = "";
  // Each scene has a selection of its own, so that its listeners go when it does.
  #selection!: Selection;
  #drawn!: Drawn;

  constructor({ scene, index, can_fold, question }: Explorer, context: Context) {
    this.#scene = scene;
    this.#context = context;
    this.#asker = new Asker(context.ask, question);
    this.#search = new Search(
      index,
      () => this.#markMatches(),
      (path) => this.#goTo(path),
    );
    const labels = ["", ...scene.colourings.map(({ label }) => label)];
    const colours = select(
      "Colour by",
      labels.map((label) => `colour by ${label || "kind"}`),
      (i) => {
        this.#colouring = labels[i] ?? "";
        this.#colour();
      },
    );
    const folding = [
      button("fold all", "Fold all", () => this.#change({ open: [] })),
      button("unfold all", "Unfold all that fits", () => this.#change({ open: "all" })),
    ];
    const tools = element("div", "tools", this.#search.node, this.#legend);
    tools.append(...(labels.length > 1 ? [colours] : []), ...(can_fold ? folding : []));
    if (scene.details) tools.append(this.#constants, this.#turn);
    this.node = element("div", "stack explorer", tools, this.#asker.status, this.#stage);
    this.#show(scene);

    let followed: Keys | undefined;
    context.selection.follow(() => {
      const { chosen } = context.selection;
      this.#selection.announce(chosen);
      if (chosen === followed || !this.node.isConnected) return;
      followed = chosen;
      // An op that was chosen in another view may be folded away here.
      const path = index.find(([, , key]) => key === chosen?.[0] && key.startsWith("op:"))?.[0];
      const isDrawn = this.#scene.drawing.node_keys.some((keys) => keys[0] === chosen?.[0]);
      if (!path || isDrawn) return;
      this.#unfoldTo(path).then(() => {
        this.#asker.status.replaceChildren();
        if (context.selection.chosen === chosen) this.#holderOf(path)?.classList.add("lit");
      });
    });
  }

  async #change(changes: Partial<Wish>, around = ""): Promise<void> {
    const now = {
      sideways: this.#sideways,
      constants: this.#scene.constants,
      open: this.#scene.open,
    };
    const { sideways, constants, open } = { ...now, ...changes };
    const answer = await this.#asker.request([sideways, constants, open]);
    if (answer?.kind === "Scene") {
      this.#sideways = sideways;
      this.#show(answer, around);
    } else if (answer) this.#asker.status.append(this.#context.render(answer));
  }

  #toggle(path: string): void {
    const { open } = this.#scene;
    const others = open.filter((each) => !isWithin(each, path));
    this.#change({ open: open.includes(path) ? others : [path, ...open] }, path);
  }

  async #unfoldTo(path: string): Promise<void> {
    const outer = path.slice(0, path.lastIndexOf("/"));
    const isShown = () => this.#scene.paths.includes(path);
    if (!isShown()) await this.#change({ open: [outer, ...this.#scene.open] }, path);
    const isFolded = this.#scene.paths.some(
      (each) => !this.#scene.open.includes(each) && isWithin(path, each),
    );
    if (!isShown() && !isFolded) await this.#change({ constants: true }, path);
  }

  async #goTo(path: string): Promise<void> {
    await this.#unfoldTo(path);
    this.#holderOf(path)?.dispatchEvent(new Event("click"));
  }

  /** The box of a node or, with no kernel to unfold it, the box that it is folded into. */
  #holderOf(path: string): SVGGElement | undefined {
    return this.#drawn.boxes[this.#scene.paths.findLastIndex((each) => isWithin(path, each))];
  }

  #show(scene: Scene, around = ""): void {
    const outer = this.#context.selection;
    const hadFocus = this.#stage.matches(":focus-within");
    this.#scene = scene;
    this.#selection = new Selection((keys) => outer.choose(keys));
    const context = this.#context.following(this.#selection);
    const start = around ? scene.paths.findIndex((path) => isWithin(path, around)) : 0;
    this.#drawn = renderDrawing(scene.drawing, context, Math.max(start, 0));
    const { node, surface, boxes } = this.#drawn;
    const content = scene.details
      ? element("div", "columns", node, context.render(scene.details))
      : node;
    this.#stage.replaceChildren(content, element("p", "muted", scene.omissions));
    this.#turn.ariaPressed = String(this.#sideways);
    this.#constants.ariaPressed = String(scene.constants);

    const toggle = (box: SVGGElement | undefined) => {
      const path = box && scene.paths[boxes.indexOf(box)];
      if (path && box.matches(".folded, .nested")) this.#toggle(path);
    };
    for (const box of boxes) box.addEventListener("dblclick", () => toggle(box));
    for (const frame of surface.querySelectorAll<SVGGElement>(".frame")) {
      const title = frame.querySelector("text");
      title?.addEventListener("click", () => this.#toggle(frame.dataset.path ?? ""));
    }
    const lit = () => boxes.find((box) => box.matches(".lit"));
    const foldAround = () => {
      const path = scene.paths[boxes.indexOf(lit() as SVGGElement)] ?? "";
      const holders = scene.open.filter((each) => each !== path && isWithin(path, each));
      const [inner] = holders.sort((a, b) => b.length - a.length);
      if (inner) this.#toggle(inner);
    };
    onKeys(surface, { Enter: () => toggle(lit()), Backspace: foldAround });

    this.#colour();
    this.#markMatches();
    this.#selection.announce(outer.chosen);
    if (hadFocus) surface.focus({ preventScroll: true });
  }

  #markMatches(): void {
    const holders = new Set<string>();
    for (let path of this.#search.matches) {
      for (; path && !holders.has(path); path = path.slice(0, path.lastIndexOf("/")))
        holders.add(path);
    }
    const exact = new Set(this.#search.matches);
    this.#drawn.boxes.forEach((box, i) => {
      const path = this.#scene.paths[i] ?? "";
      box.classList.toggle("found", (box.matches(".folded") ? holders : exact).has(path));
    });
  }

  #colour(): void {
    const colouring = this.#scene.colourings.find(({ label }) => label === this.#colouring);
    this.#legend.replaceChildren(...renderPhrase(colouring?.legend ?? ""));
    this.#drawn.boxes.forEach((box, i) => {
      const [hue, strength, note] = colouring?.tints[i] ?? ["", 0, ""];
      const rect = box.querySelector("rect") as SVGRectElement;
      rect.setAttribute("class", colouring ? `tinted ${hue || "call"}` : "");
      rect.style.setProperty("--strength", String(strength));
      box.querySelector(".tint")?.remove();
      if (!note) return;
      const x = rect.x.baseVal.value + rect.width.baseVal.value;
      const label = svgElement("text", { class: "tint", x, y: rect.y.baseVal.value - 3 });
      box.appendChild(label).append(note);
    });
  }
}
