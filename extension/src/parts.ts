/** The tree that Python sends. See tfnb/notebook/_views/parts.py for what each part means. */

export type Tone = "plain" | "muted" | "strong" | "gradient" | "alert" | "marked";
export type Keys = string[];
/** The number to ask the kernel by. */
export type Question = number;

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
export type Option = { label: string; part: Part; holds: Keys };
export type Entry = { keys: Keys; part: Part };

export type Paragraph = { kind: "Paragraph"; content: Phrase };
export type Heading = { kind: "Heading"; content: Phrase };
export type Code = { kind: "Code"; text: string };
export type Facts = { kind: "Facts"; items: [string, Phrase][] };
export type Table = { kind: "Table"; columns: Column[]; rows: Row[]; left_out: number };
export type Matrix = {
  kind: "Matrix";
  texts: string[][];
  shades: (number | null)[][];
  top: number | null;
  left: number | null;
  exact: string[][];
};
export type Picture = {
  kind: "Picture";
  uri: string;
  width: number;
  height: number;
  description: string;
  caption: string;
  window: number[];
};
export type Slicer = {
  kind: "Slicer";
  sizes: number[];
  axes: number[];
  index: number[];
  room: number[];
  movable: boolean;
  part: Part;
  question: Question;
};
export type Line = { label: string; text: string; keys: Keys; spans: [string, number, number][] };
export type Listing = { kind: "Listing"; lines: Line[] };
export type Level = { height: number | null; note: string; keys: Keys };
export type Chart = {
  kind: "Chart";
  levels: Level[];
  high: string;
  low: string;
  start: string;
  end: string;
};
export type Drawing = {
  kind: "Drawing";
  title: string;
  svg: string;
  width: number;
  height: number;
  node_keys: Keys[];
  step_keys: Keys;
};
export type Colouring = { label: string; tints: [string, number, string][]; legend: Phrase };
export type Scene = {
  kind: "Scene";
  drawing: Drawing;
  details: Details | null;
  omissions: string;
  paths: string[];
  open: string[];
  constants: boolean;
  colourings: Colouring[];
};
export type Explorer = {
  kind: "Explorer";
  scene: Scene;
  index: [string, string, string][];
  can_fold: boolean;
  question: Question;
};
export type Flow = { kind: "Flow"; parts: Part[] };
export type Later = { kind: "Later"; question: Question };
export type File = { kind: "File"; text: string };
export type Download = { kind: "Download"; label: string; filename: string; question: Question };
export type Timeline = { kind: "Timeline"; lanes: Lane[]; start: number; end: number };
export type Stack = { kind: "Stack"; parts: Part[] };
export type Columns = { kind: "Columns"; parts: Part[]; weights: number[] };
export type Choice = { kind: "Choice"; options: Option[] };
export type Details = { kind: "Details"; entries: Entry[]; otherwise: Part; opening: Keys };
export type Stepper = { kind: "Stepper"; title: string; steps: Entry[]; listing: Listing };
export type Notice = { kind: "Notice"; severity: "error" | "finding"; part: Part; keys: Keys };

export type Part =
  | Paragraph
  | Heading
  | Code
  | Facts
  | Table
  | Matrix
  | Picture
  | Slicer
  | Listing
  | Chart
  | Drawing
  | Explorer
  | Flow
  | Later
  | Download
  | Timeline
  | Stack
  | Columns
  | Choice
  | Details
  | Stepper
  | Notice;

export type Inspector = {
  notices: Notice[];
  tabs: Option[];
  opening_tab: string;
  caption: string;
  answers: Part[];
};
