// Completes web/dist, once both WebAssembly modules are built.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { EXAMPLES, filesIn, foldersIn } from "./projects.ts";
import { DIST } from "./server.ts";

const common = { bundle: true, minify: true, target: "es2022", logLevel: "error" } satisfies BuildOptions;

const worker = await build({ ...common, entryPoints: ["browser/worker.ts"], format: "iife", write: false });
const examples = foldersIn(EXAMPLES).map((name) => [
  name,
  filesIn(join(EXAMPLES, name)).map(([path, content]) => [path, content.toString()]),
]);

await build({
  ...common,
  entryPoints: ["browser/main.ts", "static/playground.css"].map((file) => ({ in: file, out: "playground" })),
  format: "esm",
  outdir: DIST,
  define: { WORKER_SCRIPT: JSON.stringify(worker.outputFiles[0]?.text), EXAMPLES: JSON.stringify(examples) },
});
copyFileSync("static/index.html", join(DIST, "index.html"));
copyFileSync("page/pkg/page_bg.wasm", join(DIST, "page.wasm"));
