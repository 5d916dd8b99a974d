/** The tree that Python sends. See tfnb/notebook/_views/parts.py for what each part means. */

export type Tone = "plain" | "muted" | "strong" | "gradient" | "alert";
export type Keys = string[];

export type Text = { kind: "Text"; text: string; tone: Tone; code: boolean };
export type Histogram = { kind: "Histogram"; counts: number[]; tone: Tone };
export type Bar = { kind: "Bar"; fraction: number; category: string };
export type Inline = string | Text | Histogram | Bar;
export type Phrase = Inline | Inline[];

export type Column = { title: string; numeric: boolean; wide: boolean };
export type Row = { cells: Phrase[]; keys: Keys; tone: Tone; note: string };
export type Block = {
  label: string;
  category: string;
  start: number;
  duration: number;
  keys: Keys;
};
export type Lane = { title: string; blocks: Block[] };
export type Option = { label: string; part: Part };
export type Entry = { keys: Keys; part: Part };

export type Paragraph = { kind: "Paragraph"; content: Phrase };
export type Heading = { kind: "Heading"; content: Phrase };
export type Code = { kind: "Code"; text: string };
export type Facts = { kind: "Facts"; items: [string, Phrase][] };
export type Table = { kind: "Table"; columns: Column[]; rows: Row[]; left_out: number };
export type Matrix = { kind: "Matrix"; texts: string[][]; shades: (number | null)[][] };
export type Drawing = {
  kind: "Drawing";
  title: string;
  svg: string;
  width: number;
  height: number;
  node_keys: Keys[];
};
export type Timeline = { kind: "Timeline"; lanes: Lane[]; start: number; end: number };
export type Stack = { kind: "Stack"; parts: Part[] };
export type Columns = { kind: "Columns"; parts: Part[]; weights: number[] };
export type Choice = { kind: "Choice"; options: Option[] };
export type Details = { kind: "Details"; entries: Entry[]; otherwise: Part; opening: Keys };
export type Stepper = { kind: "Stepper"; title: string; steps: Entry[] };
export type Notice = { kind: "Notice"; severity: "error" | "finding"; part: Part; keys: Keys };

export type Part =
  | Paragraph
  | Heading
  | Code
  | Facts
  | Table
  | Matrix
  | Drawing
  | Timeline
  | Stack
  | Columns
  | Choice
  | Details
  | Stepper
  | Notice;

export type Inspector = { notices: Notice[]; tabs: Option[]; opening_tab: string; caption: string };

/** Yields the keys of everything in a part that can be selected, without rendering it. */
export function* selectable(part: Part): Generator<Keys> {
  if (part.kind === "Drawing") yield* part.node_keys;
  if (part.kind === "Table") yield* part.rows.map((row) => row.keys);
  if (part.kind === "Stack" || part.kind === "Columns") {
    for (const child of part.parts) yield* selectable(child);
  }
  if (part.kind === "Choice") {
    for (const option of part.options) yield* selectable(option.part);
  }
}
