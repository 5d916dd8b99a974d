import type { Keys, Part, Question } from "./parts";

/** Asks the kernel. It fails, with a message for the reader, where there is none. */
export type Ask = <Answer>(question: Question, request: unknown) => Promise<Answer>;

/** What a part needs from the inspector around it. */
export type Context = {
  selection: Selection;
  ask: Ask;
  render: (part: Part) => HTMLElement;
  /** The same context around another selection. */
  following: (selection: Selection) => Context;
};

/** Whether two things light up together. See tfnb/notebook/_views/links.py. */
export function related(a: Keys, b: Keys): boolean {
  return a[0] !== undefined && b[0] !== undefined && (a.includes(b[0]) || b.includes(a[0]));
}

/** Returns the position of the selected thing itself, or else of the first related one, or -1. */
export function closest(candidates: Keys[], selected: Keys): number {
  const same = candidates.findIndex((keys) => keys.length > 0 && keys[0] === selected[0]);
  return same >= 0 ? same : candidates.findIndex((keys) => related(keys, selected));
}

/** The selection as one tab sees it. */
export class Selection {
  #chosen: Keys | undefined;
  #suggested: Keys = [];
  readonly #listeners: ((keys: Keys) => void)[] = [];
  readonly #share: (keys: Keys) => void;

  constructor(share: (keys: Keys) => void) {
    this.#share = share;
  }

  /** What the user chose, as opposed to what was suggested. */
  get chosen(): Keys | undefined {
    return this.#chosen;
  }

  /** Selects something in every tab, because the user did. */
  choose(keys: Keys): void {
    this.#share(keys);
  }

  /** Selects something in this tab alone, for as long as the user has chosen nothing. */
  suggest(keys: Keys): void {
    if (keys.length) this.#suggested = keys;
  }

  /** Calls the listener at each announcement. It is on screen by then, so it can measure. */
  follow(listener: (keys: Keys) => void): void {
    this.#listeners.push(listener);
  }

  announce(chosen = this.#chosen): void {
    this.#chosen = chosen;
    // A listener may render parts that add listeners; the loop reaches those too.
    for (const listener of this.#listeners) listener(chosen ?? this.#suggested);
  }
}

/** Lights the elements that are related to the selection, and returns the closest's position. */
export function light(elements: Element[], candidates: Keys[], selected: Keys): number {
  elements.forEach((node, i) => {
    node.classList.toggle("lit", related(candidates[i] ?? [], selected));
  });
  return closest(candidates, selected);
}
