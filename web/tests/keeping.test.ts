// Nothing that the user typed or opened is lost.

import assert from "node:assert/strict";
import { CLEAN, dismissed, ONE_ERROR, openFolder, reload, secondTab, shareLink, stored, visit } from "./session.ts";

const SHOP = { "site.yml": "- hosts: all\n  tasks: [ping:]\n", "hosts.ini": "web1\n" };
const SWITCH = { name: "no-default-route on node1" };

visit("a second tab that only looks takes nothing from the first", async (it) => {
  const second = await secondTab(it);
  await it.append("# mine\n");
  await stored(it);
  await second.openFile("hosts.ini");
  await stored(second);
  await reload(it);
  assert.match(await it.text(), /# mine/);
});

visit("two tabs that edit one project both keep their work", async (it) => {
  await it.append("# both\n");
  await stored(it);
  const second = await secondTab(it);
  await it.append("# first\n");
  await stored(it);
  await second.append("# second\n");
  assert.match(await dismissed(second), /goes on in a copy/);
  await reload(it);
  await reload(second);
  assert.match(await it.text(), /# both\n# first\n$/);
  assert.match(await second.text(), /# both\n# second\n$/);
});

visit("files whose names exist are replaced only after a question, and come back", async (it) => {
  const before = await it.textOf("hosts.ini");
  const add = () =>
    it.page.getByLabel("Add files").setInputFiles({ name: "hosts.ini", mimeType: "", buffer: Buffer.from("cp1\n") });
  await add();
  await it.page.getByRole("dialog", { name: "Replace 1 file?" }).getByRole("button", { name: "Close" }).click();
  assert.equal(await it.text(), before);
  await add();
  await it.button("Replace").click();
  await it.settled();
  assert.equal(await it.text(), "cp1\n");
  await it.button("Undo").click();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal(await it.text(), before);
});

visit("a control leaves settings with a slip as they were typed", async (it) => {
  const typed = "playbook: site.yml\ninventory: [hosts.ini\n# half done\n";
  await it.openFile("kjinja.yml");
  await it.replaceText(typed);
  await it.choose("Ansible", "2.18");
  assert.match(await dismissed(it), /^Could not change the settings/);
  assert.equal(await it.text(), typed);
});

visit("a control changes its own key and no other byte, and is undone", async (it) => {
  const kept = '# mine\nplaybook:   site.yml  # spaced\ninventory: hosts.ini\nvars:\n  flag: "no"\n  mode: 0644\n';
  await it.openFile("kjinja.yml");
  await it.replaceText(kept);
  await it.page.getByRole("switch", SWITCH).check();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal((await it.text()).replace(/^faults: .*no-default-route:node1.*\n/m, ""), kept);
  await it.choose("Ansible", "2.20");
  assert.match(await it.page.locator(".summary").innerText(), /2\.20/);
  await it.button("Undo").click();
  await it.button("Undo").click();
  assert.equal(await it.settled(), CLEAN);
  assert.equal(await it.text(), kept);
  await it.button("Redo").click();
  assert.equal(await it.settled(), ONE_ERROR);
});

visit("another project has a history of its own, and the edited one stays in the menu", async (it) => {
  await it.openFile("site.yml");
  await it.append("# mine\n");
  await stored(it);
  await it.choose("Project", "registries-dict");
  const other = await it.textOf("site.yml");
  await it.editor.press("ControlOrMeta+z");
  assert.equal(await it.text(), other);
  await it.page.getByLabel("Project", { exact: true }).selectOption({ label: "missing-address (edited)" });
  await it.opened("missing-address (edited)");
  assert.match(await it.textOf("site.yml"), /# mine/);
});

visit("an unedited project outlives a dropped folder and a link, until it is deleted", async (it) => {
  const link = await shareLink(it);
  await openFolder(it, "shop", SHOP);
  await openFolder(it, "store", SHOP);
  assert.match(await dismissed(it), /^shop is kept in the Project menu/);
  await it.page.goto(link);
  await it.opened("shared-project");
  const names = async () => (await it.page.locator(".top option:not(:has-text('Example:'))").allTextContents()).sort();
  await reload(it);
  assert.deepEqual(await names(), ["shared-project", "shop", "store"]);
  await it.button("Delete").click();
  await it.button("Delete the project").click();
  await it.opened("Example: missing-address");
  await reload(it);
  assert.deepEqual(await names(), ["shop", "store"]);
});
