// The native binary, which the browser must agree with.

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { ROOT } from "../scripts/projects.ts";

const BINARY = process.env.KJINJA ?? join(ROOT, "target/debug/kjinja");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kjinja-web-")));
after(() => rmSync(scratch, { recursive: true }));

/** A new folder outside the repository, whose surroundings the browser would not see. */
export function newFolder(copyOf?: string): string {
  const folder = mkdtempSync(join(scratch, "case-"));
  if (copyOf) cpSync(copyOf, folder, { recursive: true, dereference: true });
  return folder;
}

export const BARE_ENVIRONMENT = { HOME: newFolder() };

/** Its standard output. Exit code 2, a refusal, gives `refused: ` and the first line of the message instead. */
export function kjinja(cwd: string, args: string[], env: Record<string, string> = BARE_ENVIRONMENT): string {
  const { status, stdout, stderr, error } = spawnSync(BINARY, args, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 28 });
  if (status === 0 || status === 1) return stdout;
  if (status === 2) return `refused: ${stderr.match(/^error(?:\[.*?\])?: (.*)/m)?.[1]}`;
  throw error ?? new Error(`kjinja ${args.join(" ")} ended with ${status}: ${stderr}`);
}
