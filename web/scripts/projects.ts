// Reads the repository's example projects and test cases from disk.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const EXAMPLES = join(ROOT, "test-inventories");

export function foldersIn(parent: string): string[] {
  return readdirSync(parent)
    .filter((name) => statSync(join(parent, name)).isDirectory())
    .sort();
}

export function filesIn(folder: string): [path: string, content: Buffer][] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort()
    .map((path) => [path, readFileSync(join(folder, path))]);
}
