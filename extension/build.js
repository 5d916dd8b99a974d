// Bundles the front end into the Python package, so that installing tfnb needs no Node.js.
import { build } from "esbuild";

const shared = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  minify: true,
  target: ["es2022", "chrome111", "firefox121", "safari16.4"],
};

// The styles go into a shadow root, so the scripts carry them as a string.
const styles = await build({ ...shared, entryPoints: ["src/styles/index.css"], write: false });

await build({
  ...shared,
  entryPoints: ["src/entries/inspector.ts", "src/entries/page.ts", "src/entries/stub.ts"],
  outdir: "../tfnb/notebook/static",
  format: "esm",
  define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
  banner: { js: "// Built from extension/ by `npm run build`." },
});
