// The engine in the browser gives the native binary's output, byte for byte.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { parseArgs } from "node:util";
import type * as Package from "../dist/pkg/kjinja.js";
import { launch } from "../scripts/driver.ts";
import { EXAMPLES, filesIn, foldersIn, ROOT } from "../scripts/projects.ts";
import { BARE_ENVIRONMENT, kjinja, newFolder } from "./native.ts";

const CASES = join(ROOT, "harness/tests/conformance");
const PACKAGE = "/pkg/kjinja.js";

const site = await launch();
after(site.close);

/** A page that holds the package alone, with no playground around it. */
const bare = await site.newPage();
await bare.goto(`${site.url}pkg/package.json`);
await bare.evaluate(async (address) => void (await ((await import(address)) as typeof Package).default()), PACKAGE);

function toRequest(args: string[]): Package.Request {
  const [many, one, flag] = [{ type: "string", multiple: true }, { type: "string" }, { type: "boolean" }] as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      inventory: { ...many, short: "i" },
      "extra-vars": { ...many, short: "e" },
      tags: { ...many, short: "t" },
      "skip-tags": many,
      "vault-password-file": many,
      "vault-id": many,
      facts: many,
      mocks: many,
      limit: { ...one, short: "l" },
      "ansible-version": one,
      check: flag,
      diff: flag,
      "force-handlers": flag,
    },
  });
  return {
    targets: positionals,
    inventories: values.inventory,
    extra_vars: values["extra-vars"],
    tags: values.tags,
    skip_tags: values["skip-tags"],
    vault_ids: [...(values["vault-id"] ?? []), ...(values["vault-password-file"] ?? [])],
    facts: values.facts,
    mocks: values.mocks,
    limit: values.limit,
    ansible_version: values["ansible-version"],
    check: values.check,
    diff: values.diff,
    force_handlers: values["force-handlers"],
  };
}

/** The outputs of `trace` and of `test`. */
function inBrowser(folder: string, request: Package.Request, env: Record<string, string>): Promise<string[]> {
  const files = filesIn(folder).filter(([path]) => !path.startsWith("expected/"));
  return bare.evaluate(
    async ({ address, folder, files, request, env }) => {
      const project = new ((await import(address)) as typeof Package).Project(folder);
      for (const [path, content] of files) project.write(path, content);
      for (const [name, value] of Object.entries(env)) project.setEnv(name, value);
      return (["traceJson", "testJson"] as const).map((method) => {
        try {
          return project[method](request);
        } catch (error) {
          if ((error as Error).name !== "Refusal") throw error;
          return `refused: ${(error as Package.Refusal).finding.message}`;
        }
      });
    },
    { address: PACKAGE, folder, files: files.map(([path, it]) => [path, new Uint8Array(it)] as const), request, env },
  );
}

for (const name of foldersIn(CASES).flatMap((kind) => foldersIn(join(CASES, kind)).map((it) => `${kind}/${it}`))) {
  test(`conformance case ${name}`, async () => {
    const folder = newFolder(join(CASES, name));
    const spec: { args?: string[]; env?: Record<string, string> } = JSON.parse(
      readFileSync(join(folder, "case.json"), "utf8"),
    );
    const env = { ...BARE_ENVIRONMENT, ...spec.env };
    const given = (spec.args ?? ["playbook.yml"]).map((arg) => arg.replaceAll("$CASE", folder));
    const inventories = readdirSync(folder).filter((entry) => entry.startsWith("inventory"));
    given.push(...inventories.sort().flatMap((path) => ["-i", path]));
    for (const [flag, path] of Object.entries({ "--facts": "facts", "--mocks": "mocks.yml" })) {
      if (existsSync(join(folder, path)) && !given.includes(flag)) given.push(flag, path);
    }

    const versions = readdirSync(join(folder, "expected")).map((file) => file.replace(".jsonl", ""));
    assert.notEqual(versions.length, 0);
    // The terminal's own tests go through every version.
    for (const version of new Set([versions[0], versions.at(-1)].map(String))) {
      const args = [...given, "--ansible-version", version];
      const [trace, report] = await inBrowser(folder, toRequest(args), env);
      assert.equal(trace, kjinja(folder, ["trace", ...args], env));
      assert.equal(report, kjinja(folder, ["test", ...args, "--format", "json"], env));
      const isRecordedEmpty = readFileSync(join(folder, `expected/${version}.jsonl`)).length === 0;
      assert.ok(isRecordedEmpty || trace?.startsWith('{"host":'), `both ran the case: ${trace}`);
    }
  });
}

test("every example shows what the terminal prints", async () => {
  const playground = await site.visit();
  for (const name of foldersIn(EXAMPLES)) {
    await playground.choose("Project", name);
    const shown = await playground.page.locator(".terminal").allTextContents();
    const scenario = playground.page.getByLabel("Scenario", { exact: true });
    const chosen = (await scenario.count()) > 0 ? ["--scenario", await scenario.inputValue()] : [];
    const printed = kjinja(newFolder(join(EXAMPLES, name)), ["test", ...chosen]);
    // The page names the scenario in its menu instead.
    assert.equal(shown.join("\n"), printed.replace(/^scenario .*\n\n/, ""), name);
  }
  assert.deepEqual(playground.errors, []);
});

test("the package gives plain objects, follows edits, and throws what its types say", async () => {
  const outcome = await bare.evaluate(async (address) => {
    const project = new ((await import(address)) as typeof Package).Project();
    const request = { targets: ["site.yml"], inventories: ["web1,"], keep_tasks: true };
    project.write("site.yml", "- hosts: all\n  tasks: [{debug: {msg: '{{ greeting }}'}}]");
    const before = project.test(request).findings.map(({ file, line, hosts }) => ({ file, line, hosts }));
    project.write("group_vars/all.yml", "greeting: hello");
    const calls = project.test(request).tasks?.find(({ action }) => action === "debug")?.calls;
    const thrown = [{ targets: ["absent.yml"] }, { target: [] }].map((bad) => {
      try {
        return project.test(bad);
      } catch (error) {
        return (error as Error).name;
      }
    });
    return { before, calls, thrown };
  }, PACKAGE);
  assert.deepEqual(outcome, {
    before: [{ file: "site.yml", line: 2, hosts: ["web1"] }],
    calls: [{ args: { msg: "hello" } }],
    thrown: ["Refusal", "TypeError"],
  });
});
