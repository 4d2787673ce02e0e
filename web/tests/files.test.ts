// Projects on their way in and out: folders, archives, links and downloads.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { copyFileSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { initSync, pack, unpack } from "../dist/pkg/kjinja.js";
import { kjinja, newFolder } from "./native.ts";
import { CLEAN, dismissed, folderOf, ONE_ERROR, openFolder, reload, shareLink, site, visit } from "./session.ts";

initSync({ module: readFileSync(new URL("../dist/pkg/kjinja_bg.wasm", import.meta.url)) });

const SHOP = {
  "site.yml": "- hosts: all\r\n  tasks:\r\n    - debug: {msg: '{{ greeting }}'}\r\n",
  "inventory/hosts.ini": "web1\n",
  "settings/all.yml": "greeting: hello\n",
};

function archiveOf(folder: string): string {
  execFileSync("tar", ["czf", `${folder}.tar.gz`, "-C", dirname(folder), "shop"]);
  return `${folder}.tar.gz`;
}

visit("a dropped release runs, with its links, and survives a reload", async (it) => {
  const folder = folderOf("shop", SHOP);
  symlinkSync("../settings", join(folder, "inventory/group_vars"));
  await it.drop(archiveOf(folder));
  assert.equal(await it.opened("shop"), CLEAN);
  assert.equal(await it.page.getByLabel("Inventory", { exact: true }).inputValue(), "inventory/hosts.ini");
  await it.openFile("inventory/group_vars/all.yml");
  await it.button("Rename, move or remove inventory/group_vars/all.yml").click();
  await it.button("Remove 1 file").click();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal(await reload(it), ONE_ERROR);
  assert.match(await it.firstError(), /`greeting`/);
});

visit("a folder opens, and takes a new file and a second inventory", async (it) => {
  assert.equal(await openFolder(it, "shop", SHOP), ONE_ERROR);
  assert.match(await dismissed(it), /may leave symbolic links out of a folder/);
  await it.button("New").click();
  await it.page.getByLabel("Path").fill("inventory/host_vars/web1.yml");
  await it.page.keyboard.press("Enter");
  await it.page.locator(".cm-content:focus").waitFor();
  await it.page.keyboard.insertText("greeting: hi");
  assert.equal(await it.settled(), CLEAN);
  await it.page.getByLabel("Add folder").setInputFiles(folderOf("lab", { "hosts.ini": "lab1\n" }));
  await it.page.getByRole("rowheader", { name: "lab1" }).waitFor();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal(await it.page.getByLabel("Inventory", { exact: true }).inputValue(), "lab/hosts.ini");
});

visit("an archive is told by its content, and backslashes in it are folders", async (it) => {
  const renamed = join(newFolder(), "small.tar (1).gz");
  copyFileSync(archiveOf(folderOf("shop", SHOP)), renamed);
  await it.page.getByLabel("Open archive").setInputFiles(renamed);
  assert.equal(await it.opened("small"), ONE_ERROR);

  const files = Object.entries(SHOP).map(([path, text]): [string, Buffer] => [path, Buffer.from(text)]);
  const zip = Buffer.from(pack("zip", "shop", files)).toString("latin1");
  const fromWindows = zip.replace(/shop\/[\w/]+\./g, (name) => name.replaceAll("/", "\\"));
  assert.match(fromWindows, /shop\\inventory\\hosts/);
  await it.drop(join(folderOf("saved", { "UPPER.ZIP": Buffer.from(fromWindows, "latin1") }), "UPPER.ZIP"));
  assert.equal(await it.opened("UPPER"), ONE_ERROR);
  assert.equal(await it.textOf("inventory/hosts.ini"), "web1\n");
});

visit("files and folders are moved, dropped into and removed, and each step is undone", async (it) => {
  await openFolder(it, "shop", SHOP);
  await it.button("Rename, move or remove settings").click();
  await it.page.getByLabel("Path").fill("inventory/group_vars");
  await it.button("Move").click();
  assert.equal(await it.settled(), CLEAN);

  await it.drop(join(folderOf("loose", { "web.yml": "port: 80\n" }), "web.yml"), it.button("group_vars"));
  await it.page.getByTitle("inventory/group_vars/web.yml").waitFor();
  await it.button("Rename, move or remove inventory/group_vars").click();
  await it.button("Remove 2 files").click();
  assert.equal(await it.settled(), ONE_ERROR);
  await it.button("Undo").click();
  assert.equal(await it.settled(), CLEAN);
  assert.equal(await it.textOf("inventory/group_vars/web.yml"), "port: 80\n");
});

visit("a link to a large release holds the changes alone, and asks for that release", async (it) => {
  const sample = `# ${randomBytes(30_000).toString("hex")}\ngreeting: hello\n`;
  const release = archiveOf(folderOf("shop", { ...SHOP, "sample/all.yml": sample }));
  await it.drop(release);
  await it.opened("shop");
  const copied = sample.replace("hello", "'{{ helo }}'");
  await it.drop(folderOf("group_vars", { "all.yml": copied }), it.page.locator(".additions"));
  await it.page.getByTitle("group_vars/all.yml").waitFor();
  await it.settled();
  assert.match(await it.firstError(), /`helo`/);
  const link = await shareLink(it);
  assert.ok(link.length < 2000, `a copy of the sample costs its changes only: ${link.length}`);

  const other = await site.visit(link);
  await other.page.getByRole("dialog", { name: "This link needs shop" }).waitFor();
  await other.page.getByLabel("Open the release").setInputFiles(release);
  assert.equal(await other.opened("shop"), ONE_ERROR);
  assert.equal(await other.firstError(), await it.firstError());
  await other.page.close();
});

visit("a project too large for a link downloads as a zip that the terminal runs alike", async (it) => {
  await it.page.getByLabel("Open folder").setInputFiles(folderOf("shop", SHOP));
  await it.opened("shop");
  await it.page.getByLabel("Add files").setInputFiles({ name: "noise", mimeType: "", buffer: randomBytes(40_000) });
  await it.openFile("noise");
  await it.openFile("site.yml");
  await it.choose("System of web1", "debian-12");
  await it.append("    - ping:\n");
  await it.settled();
  await it.button("Share").click();
  const dialog = it.page.getByRole("dialog", { name: "Too large for a link" });
  const [download] = await Promise.all([it.page.waitForEvent("download"), dialog.getByText("Download zip").click()]);
  const zip = join(newFolder(), download.suggestedFilename());
  await download.saveAs(zip);

  const folder = folderOf("shop", Object.fromEntries(unpack(readFileSync(zip))));
  assert.equal(readFileSync(join(folder, "site.yml"), "utf8"), `${SHOP["site.yml"]}    - ping:\r\n`);
  assert.equal(kjinja(folder, ["test"]), (await it.page.locator(".terminal").allTextContents()).join("\n"));
});

visit("sharing warns of a secret first, without showing it", async (it) => {
  await it.openFile("roles/names/defaults/main.yml");
  await it.replaceText("db_pwd: hunter2\npass: hunter2\nheader: Bearer hunter2hunter2\n");
  await it.button("Share").click();
  const warning = await it.page.getByRole("dialog", { name: "These files look secret" }).innerText();
  assert.match(warning, /roles\/names\/defaults\/main.yml:1.*:2.*:3/);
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
    [link.replace("#v1", "#v3"), /has the format v3/],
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
