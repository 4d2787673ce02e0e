// What users stored with a release, and the programs that they wrote against it, keep working.
// The files in `released/` stand for those, so they never change.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { initSync } from "../dist/pkg/kjinja.js";
import { useEverything } from "./released/program.ts";
import { ONE_ERROR, reload, site, visit } from "./session.ts";

const read = (path: string) => readFileSync(new URL(path, import.meta.url));

visit("a link of format 1 opens", async (it) => {
  await it.page.goto(`${site.url}#${read("released/link.txt").toString().trim()}`);
  assert.equal(await it.opened("shared-project"), ONE_ERROR);
  assert.match(await it.firstError(), /`address`[\s\S]*node1/);
});

visit("saved work of format 1 opens whole, and stays", async (it) => {
  type Saved = { id: string; files: [string, string][]; work: { edits: [string, string | null][] } };
  await it.page.evaluate(
    async ({ id, files, work }: Saved) => {
      const opening = indexedDB.open("kjinja", 1);
      await new Promise((resolve) => opening.addEventListener("success", resolve));
      const store = opening.result.transaction("work", "readwrite").objectStore("work");
      const [originals, edits] = [files, work.edits].map((list) =>
        list.map(([path, text]) => [path, text === null ? undefined : new TextEncoder().encode(text)]),
      );
      store.put(id, "id");
      store.put(originals, "files");
      store.put({ ...work, edits }, "work");
      await new Promise((resolve) => store.transaction.addEventListener("complete", resolve));
      sessionStorage.clear();
    },
    JSON.parse(read("released/work.json").toString()),
  );
  for (let visits = 0; visits < 2; visits++) {
    assert.equal(await reload(it), ONE_ERROR);
    assert.equal(await it.text(), "greeting: '{{ helo }}'\n");
    assert.equal(await it.page.getByLabel("System of web1").inputValue(), "rocky-9");
    assert.equal(await it.page.getByTitle("removed.txt").count(), 0);
  }
});

test("a program that uses all of the first package gets the same answers", () => {
  initSync({ module: read("../dist/pkg/kjinja_bg.wasm") });
  assert.deepEqual(useEverything(), {
    finding: ["undefined-variable", "error", "site.yml", 3, ["web1"]],
    file: ["web1", "/etc/motd", "hello from the shell"],
    answer: ["hello", "group_vars/all.yml"],
    traced: "ok",
    searched: true,
    unpacked: [["a.txt"], ["a.txt"]],
    catalog: true,
    refusal: "Refusal",
  });
});
