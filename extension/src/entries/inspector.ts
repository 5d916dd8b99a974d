/** The bundle that a kernel sends once, and that each widget's stub loads. */
import { element } from "../dom";
import { mount } from "../inspector";
import type { Ask } from "../selection";

type Reply = { ticket: number; answer: string };
export type Model = {
  get(name: string): string;
  send(message: object): void;
  on(event: string, listener: (reply: Reply) => void): void;
  off(event: string, listener: (reply: Reply) => void): void;
};

/** Shows a widget's inspector, and returns the function that takes it away. */
export function attach(parent: HTMLElement, model: Model): () => void {
  const waiting = new Map<number, (answer: string) => void>();
  const onReply = ({ ticket, answer }: Reply) => {
    waiting.get(ticket)?.(answer);
    waiting.delete(ticket);
  };
  const ask: Ask = (question, request) =>
    new Promise((resolve) => {
      // Every view of the widget hears every reply, in other browser tabs too.
      const ticket = Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
      waiting.set(ticket, (answer) => resolve(JSON.parse(answer)));
      model.send({ ticket, question, request });
    });

  let unmount = () => {};
  const show = () => {
    unmount();
    unmount = mount(parent, JSON.parse(model.get("parts")), ask);
  };
  show();
  model.on("msg:custom", onReply);
  model.on("change:parts", show);

  // The rule lives in the widget, so the static form returns whenever the widget goes.
  const mark = `.${CSS.escape(model.get("static_class"))}`;
  const rule = `${mark}, .jp-OutputArea-child:has(> * > ${mark}) { display: none !important }`;
  const style = parent.appendChild(element("style", "", rule));
  return () => {
    model.off("msg:custom", onReply);
    model.off("change:parts", show);
    style.remove();
    unmount();
  };
}
