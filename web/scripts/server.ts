// Serves web/dist on the loopback address.

import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export const DIST = join(import.meta.dirname, "../dist");

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

export async function serve(port: number): Promise<{ server: Server; url: string }> {
  const server = createServer(async (request, response) => {
    try {
      // Parsing resolves `..`, so the path stays inside the folder.
      const { pathname } = new URL(request.url ?? "/", "http://localhost");
      const file = join(DIST, pathname === "/" ? "index.html" : pathname);
      const content = await readFile(file);
      response.writeHead(200, { "Content-Type": TYPES[extname(file)] ?? "text/plain" }).end(content);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}
