/** Parts that come from the kernel. */
import { button, element, save, withAttributes } from "../dom";
import type { Download, File, Later, Part, Question } from "../parts";
import type { Ask, Context } from "../selection";

const PATIENCE_MS = 700;

/** Asks one question again and again, and says in `status` why an answer does not come. */
export class Asker<Answer> {
  readonly status = withAttributes(element("p", "muted status"), { role: "status" });
  readonly #ask: (request: unknown) => Promise<Answer>;
  #latest = 0;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(ask: Ask, question: Question) {
    this.#ask = (request) => ask(question, request);
  }

  /** One request is under way at a time. Those that a later one overtakes get no answer. */
  request(request: unknown): Promise<Answer | undefined> {
    const turn = ++this.#latest;
    const answer = this.#previous.then(() =>
      turn === this.#latest ? this.#send(request) : undefined,
    );
    this.#previous = answer;
    return answer;
  }

  async #send(request: unknown): Promise<Answer | undefined> {
    const say = (text: string) => this.status.replaceChildren(text);
    const timer = setTimeout(() => say("Waiting for the kernel…"), PATIENCE_MS);
    try {
      const answer = await this.#ask(request);
      this.status.replaceChildren();
      return answer;
    } catch (error) {
      say((error as Error).message);
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }
}

export function renderLater({ question }: Later, context: Context): HTMLElement {
  const asker = new Asker<Part>(context.ask, question);
  const node = element("div", "", asker.status);
  asker.request(null).then((part) => {
    if (!part) return;
    node.replaceChildren(context.render(part));
    context.selection.announce();
  });
  return node;
}

export function renderDownload(download: Download, { ask, render }: Context): HTMLElement {
  const asker = new Asker<File | Part>(ask, download.question);
  const fetch = async () => {
    const answer = await asker.request(null);
    if (answer?.kind === "File") save(download.filename, answer.text);
    else if (answer) asker.status.append(render(answer));
  };
  return element("div", "download", button(download.label, download.label, fetch), asker.status);
}
