// Loads the two WebAssembly modules, closes the page to all further requests, and starts it.

import loadPage, { start } from "../page/pkg/page.js";
import { Engine } from "./engine.ts";
import { makePanesResizable } from "./panes.ts";

// scripts/bundle.ts defines both.
declare const WORKER_SCRIPT: string;
declare const EXAMPLES: [name: string, files: [path: string, text: string][]][];

const loading = document.getElementById("loading");
try {
  const [engine] = await Promise.all([
    WebAssembly.compileStreaming(fetch("pkg/kjinja_bg.wasm")),
    loadPage({ module_or_path: "page.wasm" }),
  ]);
  // Policies add up, so from here on the browser itself refuses every request.
  const content = "default-src 'none'; script-src 'wasm-unsafe-eval'; img-src data:; worker-src blob:";
  document.head.append(
    Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }),
  );
  loading?.remove();
  makePanesResizable();
  start(new Engine(WORKER_SCRIPT, engine), EXAMPLES);
} catch (error) {
  loading?.replaceChildren(`The playground could not start: ${error}`);
  throw error;
}
