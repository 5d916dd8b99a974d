import { element, onKeys } from "./dom";
import type { Columns, Facts, Notice, Part } from "./parts";
import type { Context, Selection } from "./selection";
import { renderChoice } from "./widgets/choice";
import { renderCode } from "./widgets/code";
import { renderDetails } from "./widgets/details";
import { renderDrawing } from "./widgets/drawing";
import { renderMatrix } from "./widgets/matrix";
import { renderPhrase } from "./widgets/phrase";
import { renderStepper } from "./widgets/stepper";
import { renderTable } from "./widgets/table";
import { renderTimeline } from "./widgets/timeline";

export function contextFor(selection: Selection): Context {
  const context: Context = { selection, render: (part) => render(part, context) };
  return context;
}

function render(part: Part, context: Context): HTMLElement {
  switch (part.kind) {
    case "Paragraph":
      return element("p", "", ...renderPhrase(part.content));
    case "Heading":
      return element("h4", "", ...renderPhrase(part.content));
    case "Code":
      return renderCode(part);
    case "Facts":
      return renderFacts(part);
    case "Table":
      return renderTable(part, context);
    case "Matrix":
      return renderMatrix(part);
    case "Drawing":
      return renderDrawing(part, context);
    case "Timeline":
      return renderTimeline(part, context);
    case "Stack":
      return element("div", "stack", ...part.parts.map(context.render));
    case "Columns":
      return renderColumns(part, context);
    case "Choice":
      return renderChoice(part, context);
    case "Details":
      return renderDetails(part, context);
    case "Stepper":
      return renderStepper(part, context);
    case "Notice":
      return renderNotice(part, context);
  }
}

function renderFacts({ items }: Facts): HTMLElement {
  const pairs = items.flatMap(([name, value]) => [
    element("dt", "", name),
    element("dd", "", ...renderPhrase(value)),
  ]);
  return element("dl", "", ...pairs);
}

function renderColumns({ parts, weights }: Columns, context: Context): HTMLElement {
  const node = element("div", "columns", ...parts.map(context.render));
  node.style.setProperty("--tracks", weights.map((weight) => `minmax(0, ${weight}fr)`).join(" "));
  return node;
}

function renderNotice({ severity, part, keys }: Notice, context: Context): HTMLElement {
  const node = element("div", `notice ${severity}`, context.render(part));
  if (keys.length) {
    const select = () => context.selection.choose(keys);
    node.tabIndex = 0;
    node.addEventListener("click", select);
    onKeys(node, { Enter: select });
  }
  return node;
}
