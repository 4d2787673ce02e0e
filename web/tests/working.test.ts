// The page as a new user meets it.

import assert from "node:assert/strict";
import type { Playground } from "../scripts/driver.ts";
import { CLEAN, ONE_ERROR, openFolder, reload, shareLink, site, visit } from "./session.ts";

const TEMPLATE = "roles/shop/templates/shop.conf.j2";

visit("it opens on the missing address, which goes when the fault is switched off", async (it) => {
  const { page } = it;
  assert.equal(await it.settled(), ONE_ERROR);
  assert.match(await it.firstError(), /^error\[undefined-attribute\].*`address`[\s\S]*node1/);
  assert.match((await page.locator(".cm-lintRange-error").allTextContents()).join(""), /address/);

  await page.getByRole("switch", { name: "no-default-route on node1" }).uncheck();
  assert.equal(await it.settled(), CLEAN);
  await page.locator(".cm-lintRange-error").first().waitFor({ state: "detached" });

  await page.getByRole("switch", { name: "no-default-route on node2" }).check();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.match(await it.firstError(), /node2/);
});

visit("an edit to a template shows in its file, survives a reload, and travels in a link", async (it) => {
  await it.choose("Project", "web-stack");
  await it.showTab("Rendered files");
  await it.choose("File", "/etc/nginx/conf.d/shop.conf");
  assert.equal(await it.page.locator(".editor h2").innerText(), TEMPLATE);
  await it.append("# {{ inventory_hostname | upper }} <img src=x>\n");
  await it.settled();
  assert.match(await it.page.locator(".output").innerText(), /# WEB1 <img src=x>/);

  await it.append("{{ app_prot }}");
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal(await reload(it), ONE_ERROR);
  assert.match(await it.editor.innerText(), /<img src=x>\n\{\{ app_prot \}\}/);

  const link = await shareLink(it);
  assert.match(link, /#v1\.[\w-]+$/);
  const other = await site.visit(link);
  assert.equal(await other.opened("shared-project"), ONE_ERROR);
  assert.equal(await other.firstError(), await it.firstError());
  await other.page.close();

  await it.button("Revert").click();
  assert.equal(await it.settled(), CLEAN);
  await it.editor.press("ControlOrMeta+z");
  assert.equal(await it.settled(), ONE_ERROR);
});

visit("a variable is explained on hover and in the expression box", async (it) => {
  await it.choose("Project", "web-stack");
  await it.openFile(TEMPLATE);
  await it.page.locator(".jinja-name", { hasText: "app_port" }).hover();
  assert.match(
    await it.page.locator(".variable").innerText(),
    /app_port on web1.*\s+8080\s+set at .*defaults\/main.yml:2/,
  );

  await it.showTab("Expression");
  await it.choose("Host", "web2");
  const box = it.page.getByLabel("Expression or variable");
  await box.fill("app_workers");
  await it.page.locator(".answer .value", { hasText: /^16$/ }).waitFor();
  assert.match(await it.page.locator(".answer").innerText(), /Set by[\s\S]*production.ini:3[\s\S]*Hides[\s\S]*= 2/);
  await box.fill("app_workers * 3");
  await it.page.locator(".answer .value", { hasText: /^48$/ }).waitFor();
});

visit("a host's facts can be edited, and dropped again", async (it) => {
  await it.page.getByRole("switch", { name: "no-default-route on node1" }).uncheck();
  await it.button("Edit the facts of node2").click();
  await it.page.getByRole("heading", { name: "facts/node2.json" }).waitFor();
  assert.equal(await it.settled(), CLEAN);
  await it.editor.press("ControlOrMeta+a");
  await it.editor.press("Delete");
  await it.append('{"ansible_facts": {"ansible_default_ipv4": {"address": "198.51.100.7"}}}');
  await it.showTab("Rendered files");
  assert.match(await it.page.locator(".output").innerText(), /198\.51\.100\.7 node2/);
  await it.button("Drop the facts of node2").click();
  assert.equal(await it.settled(), CLEAN);
  assert.doesNotMatch(await it.page.locator(".output").innerText(), /198\.51\.100\.7/);
  assert.doesNotMatch(await it.textOf("kjinja.yml"), /facts/);
});

visit("a trap restarts the engine with the text intact", async (it) => {
  await it.append("- debug: {msg: '{{ first_typo }}'}\n");
  await it.settled();
  // Every string leaves the module through this call.
  await it.page.workers()[0]?.evaluate(() => {
    TextDecoder.prototype.decode = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await it.append("- debug: {msg: '{{ second_typo }}'}\n");
  assert.equal(await it.settled(), "Cannot run");
  assert.match(await it.page.locator(".fault").innerText(), /The engine stopped \(RuntimeError: unreachable\)/);
  await it.button("Run again").click();
  assert.equal(await it.settled(), "3 errors");
});

visit("a run that never ends is dropped for the next edit", async (it) => {
  await it.page.workers()[0]?.evaluate(() => {
    self.onmessage = ({ data }) => data.method === "answer" && console.log("swallowed");
  });
  await Promise.all([it.page.waitForEvent("console"), it.append("# one\n")]);
  await it.append("- debug: {msg: '{{ typo }}'}\n");
  assert.equal(await it.settled(), "2 errors");
});

visit("hover, definition and completion answer for a host that runs the line", async (it) => {
  await openFolder(it, "shop", {
    "hosts.ini": "[web]\nweb1\n[db]\ndb1\n",
    "group_vars/db.yml": "database: {port: 5432}\n",
    "site.yml": '- hosts: db\n  tasks:\n    - debug:\n        msg: "{{ database.port }}"\n',
  });
  await it.openFile("site.yml");
  const name = it.page.locator(".jinja-name", { hasText: "database" });
  await name.hover();
  assert.match(await it.page.locator(".variable").innerText(), /database on db1[\s\S]*5432/);
  await it.append('    - debug:\n        msg: "{{ database.');
  await it.editor.press("Control+Space");
  assert.match(await it.page.getByRole("listbox", { name: "Completions" }).innerText(), /^port/);
  await it.page.keyboard.press("Escape");
  await name.first().click({ modifiers: ["ControlOrMeta"] });
  await it.page.getByRole("heading", { name: "group_vars/db.yml" }).waitFor();
});

for (const width of [1100, 390]) {
  const staysInView = async (it: Playground) => {
    await it.append(`# ${"long ".repeat(80)}`);
    await it.settled();
    assert.ok(await it.page.locator(".cm-scroller").evaluate((node) => node.scrollWidth <= node.clientWidth));
    await it.page.locator(".hosts").scrollIntoViewIfNeeded();
    const box = await it.page.locator(".verdict").boundingBox();
    assert.ok(box && box.y >= 0 && box.y < 700 && box.x + box.width <= width, JSON.stringify(box));
  };
  visit(`long lines wrap and the verdict stays in view, ${width} wide`, staysInView, {
    viewport: { width, height: 700 },
  });
}

visit("a pane is resized by dragging its edge", async ({ page }) => {
  const editorWidth = async () => (await page.locator(".editor").boundingBox())?.width ?? 0;
  const before = await editorWidth();
  await page.getByRole("separator", { name: "Width of the editor" }).hover();
  await page.mouse.down();
  await page.mouse.move(1000, 300);
  await page.mouse.up();
  assert.ok((await editorWidth()) > before + 200);
});
