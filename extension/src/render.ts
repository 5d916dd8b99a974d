import { element, onKeys } from "./dom";
import type { Columns, Facts, Notice, Part } from "./parts";
import type { Ask, Context, Selection } from "./selection";
import { renderChart } from "./widgets/chart";
import { renderChoice } from "./widgets/choice";
import { renderCode } from "./widgets/code";
import { renderDetails } from "./widgets/details";
import { renderDrawing } from "./widgets/drawing";
import { renderExplorer } from "./widgets/explorer";
import { renderListing } from "./widgets/listing";
import { renderMatrix } from "./widgets/matrix";
import { renderPhrase } from "./widgets/phrase";
import { renderPicture } from "./widgets/picture";
import { renderDownload, renderLater } from "./widgets/remote";
import { renderSlicer } from "./widgets/slicer";
import { renderStepper } from "./widgets/stepper";
import { renderTable } from "./widgets/table";
import { renderTimeline } from "./widgets/timeline";

export function contextFor(selection: Selection, ask: Ask): Context {
  const context: Context = {
    selection,
    ask,
    render: (part) => render(part, context),
    following: (other) => contextFor(other, ask),
  };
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
      return renderDrawing(part, context).node;
    case "Explorer":
      return renderExplorer(part, context);
    case "Picture":
      return renderPicture(part);
    case "Slicer":
      return renderSlicer(part, context);
    case "Listing":
      return renderListing(part, context);
    case "Chart":
      return renderChart(part, context);
    case "Later":
      return renderLater(part, context);
    case "Download":
      return renderDownload(part, context);
    case "Flow":
      return element("div", "flow", ...part.parts.map(context.render));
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
