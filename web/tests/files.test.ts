// Projects on their way in and out: folders, archives, links and downloads.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import type { Playground } from "../scripts/driver.ts";
import { kjinja, newFolder } from "./native.ts";
import { CLEAN, folderOf, ONE_ERROR, reload, shareLink, site, visit } from "./session.ts";

const SHOP = {
  "site.yml": "- hosts: all\r\n  tasks:\r\n    - debug: {msg: '{{ greeting }}'}\r\n",
  "inventory/hosts.ini": "web1\n",
  "settings/all.yml": "greeting: hello\n",
};

function archiveOf(folder: string): string {
  execFileSync("tar", ["czf", `${folder}.tar.gz`, "-C", dirname(folder), "shop"]);
  return `${folder}.tar.gz`;
}

async function dismissed({ page }: Playground): Promise<string> {
  const text = await page.locator(".notice span").innerText();
  await page.getByRole("button", { name: "Dismiss" }).click();
  return text;
}

visit("a dropped release runs, with its links, and survives a reload", async (it) => {
  const folder = folderOf("shop", SHOP);
  symlinkSync("../settings", join(folder, "inventory/group_vars"));
  await it.drop(archiveOf(folder));
  assert.equal(await it.opened("shop"), CLEAN);
  assert.equal(await it.page.getByLabel("Inventory").inputValue(), "inventory/hosts.ini");
  await it.openFile("inventory/group_vars/all.yml");
  await it.button("Remove").click();
  await it.button("Remove the file").click();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal(await reload(it), ONE_ERROR);
  assert.match(await it.firstError(), /`greeting`/);
});

visit("a folder opens, and takes a new file and a second inventory", async (it) => {
  await it.drop(folderOf("shop", SHOP));
  assert.equal(await it.opened("shop"), ONE_ERROR);
  await it.button("New").click();
  await it.page.getByLabel("Path").fill("inventory/host_vars/web1.yml");
  await it.page.keyboard.press("Enter");
  await it.append("greeting: hi");
  assert.equal(await it.settled(), CLEAN);
  await it.page.getByLabel("Add folder").setInputFiles(folderOf("lab", { "hosts.ini": "lab1\n" }));
  assert.equal(await it.choose("Inventory", "lab/hosts.ini"), ONE_ERROR);
});

visit("a project too large for a link downloads as a zip that the terminal runs alike", async (it) => {
  await it.page.getByLabel("Open folder").setInputFiles(folderOf("shop", { ...SHOP, noise: randomBytes(40_000) }));
  await it.opened("shop");
  await it.choose("System of web1", "debian-12");
  await it.append("    - ping:\n");
  await it.settled();
  await it.button("Share").click();
  const dialog = it.page.getByRole("dialog", { name: "Too large for a link" });
  const [download] = await Promise.all([it.page.waitForEvent("download"), dialog.getByText("Download zip").click()]);
  const zip = join(newFolder(), download.suggestedFilename());
  await download.saveAs(zip);

  const { initSync, unpack } = await import("../dist/pkg/kjinja.js");
  initSync({ module: readFileSync(new URL("../dist/pkg/kjinja_bg.wasm", import.meta.url)) });
  const folder = folderOf("shop", Object.fromEntries(unpack(readFileSync(zip))));
  assert.equal(readFileSync(join(folder, "site.yml"), "utf8"), `${SHOP["site.yml"]}    - ping:\r\n`);
  assert.equal(kjinja(folder, ["test"]), (await it.page.locator(".terminal").allTextContents()).join("\n"));
});

visit("sharing warns of a secret first, without showing it", async (it) => {
  await it.openFile("roles/names/defaults/main.yml");
  await it.append("db_password: hunter2\n");
  await it.button("Share").click();
  const warning = await it.page.getByRole("dialog", { name: "These files look secret" }).innerText();
  assert.match(warning, /roles\/names\/defaults\/main.yml:2/);
  assert.doesNotMatch(warning, /hunter2|#v1/);
  await it.button("Share anyway").click();
  assert.match(await it.page.getByLabel("Link", { exact: true }).inputValue(), /#v1\./);
});

visit("a broken archive or link gets a message, and the work stays", async (it) => {
  const archive = archiveOf(folderOf("shop", { noise: randomBytes(4000) }));
  truncateSync(archive, 2000);
  await it.page.getByLabel("Open archive").setInputFiles(archive);
  assert.match(await dismissed(it), /^Could not open shop.tar.gz: the archive is damaged/);
  truncateSync(archive, 300 * 2 ** 20);
  await it.drop(archive);
  assert.match(await dismissed(it), /larger than 256 MiB/);

  const link = await shareLink(it);
  for (const [broken, message] of [
    [link.slice(0, -40), /damaged or was cut short/],
    [link.replace("#v1", "#v2"), /has the format v2/],
    [link + "A".repeat(40_000), /longer than 32000 characters/],
  ] as const) {
    await it.page.goto(broken);
    assert.match(await dismissed(it), message);
  }
  assert.equal(await it.opened("missing-address"), ONE_ERROR);
});

test("once it has loaded, the page cannot reach even its own server", async () => {
  const { page } = await site.visit();
  await assert.rejects(page.evaluate(() => fetch("index.html")));
  await assert.rejects(page.workers()[0]?.evaluate((url) => fetch(url), site.url) ?? Promise.resolve());
  await page.close();
});
