/** The script of each widget. anywidget copies it into every one, so it only loads the bundle. */

type Bundle = typeof import("./inspector");
type Model = import("./inspector").Model;
type Host = { getModel(reference: string): Promise<Model> };

// Each widget imports its own copy of this module, so what they share has to be global.
const page = globalThis as { tfnbBundles?: Map<string, Promise<Bundle>> };

function load(source: string): Promise<Bundle> {
  page.tfnbBundles ??= new Map();
  let bundle = page.tfnbBundles.get(source);
  if (!bundle) {
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    bundle = import(url).finally(() => URL.revokeObjectURL(url));
    page.tfnbBundles.set(source, bundle);
  }
  return bundle;
}

async function render({ model, el, host }: { model: Model; el: HTMLElement; host: Host }) {
  const { attach } = await load((await host.getModel(model.get("bundle"))).get("source"));
  return attach(el, model);
}

export default { render };
