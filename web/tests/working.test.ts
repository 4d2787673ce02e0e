// The page as a new user meets it.

import assert from "node:assert/strict";
import { CLEAN, ONE_ERROR, reload, shareLink, site, visit } from "./session.ts";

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
  await it.choose("Example", "web-stack");
  await it.showTab("Rendered files");
  await it.choose("File", "/etc/nginx/conf.d/shop.conf");
  assert.equal(await it.page.locator(".editor h2").innerText(), TEMPLATE);
  await it.append("# {{ inventory_hostname | upper }} <img src=x>\n");
  await it.settled();
  assert.deepEqual(await it.page.locator(".output ins").allTextContents(), ["# WEB1 <img src=x>"]);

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

visit("edits are discarded only after a question", async (it) => {
  await it.append("# mine\n");
  await it.choose("Example", "registries-dict");
  await it.page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
  assert.equal(await it.page.getByLabel("Example").inputValue(), "missing-address");
  assert.match(await it.editor.innerText(), /# mine/);
  await it.choose("Example", "registries-dict");
  await it.button("Discard and open").click();
  await it.opened("registries-dict");
  assert.match(await it.firstError(), /with_dict/);
});

visit("a variable is explained on hover and in the expression box", async (it) => {
  await it.choose("Example", "web-stack");
  await it.openFile(TEMPLATE);
  await it.page.locator(".jinja-name", { hasText: "app_port" }).hover();
  assert.match(
    await it.page.locator(".variable").innerText(),
    /app_port on web1\s+8080\s+set at .*defaults\/main.yml:2/,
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

visit("the picture of the run follows a host's system, and opens a cell's tasks", async (it) => {
  await it.choose("Example", "web-stack");
  await it.choose("System of web2", "rocky-8");
  await it.showTab("Run");
  const selinux = it.page.locator("details", { hasText: "SELinux" }).getByRole("img");
  await it.button(/^shop on web1: passed/).click();
  assert.equal(await selinux.getAttribute("aria-label"), "skipped");
  await it.button(/^shop on web2: passed/).click();
  assert.equal(await selinux.getAttribute("aria-label"), "passed");
  const install = it.page.locator("details", { hasText: "Install the web server" });
  await install.locator("summary").click();
  assert.match(await install.locator(".value").innerText(), /"name": "nginx"/);
});

visit("a host's facts can be edited", async (it) => {
  await it.page.getByRole("switch", { name: "no-default-route on node1" }).uncheck();
  await it.button("Edit the facts of node2").click();
  await it.page.getByRole("heading", { name: "facts/node2.json" }).waitFor();
  assert.equal(await it.settled(), CLEAN);
  await it.editor.press("ControlOrMeta+a");
  await it.editor.press("Delete");
  await it.append('{"ansible_facts": {"ansible_default_ipv4": {"address": "198.51.100.7"}}}');
  await it.showTab("Rendered files");
  assert.match(await it.page.locator(".output").innerText(), /198\.51\.100\.7 node2/);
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
    self.onmessage = ({ data }) => data.method === "test" && console.log("swallowed");
  });
  await Promise.all([it.page.waitForEvent("console"), it.append("# one\n")]);
  await it.append("- debug: {msg: '{{ typo }}'}\n");
  assert.equal(await it.settled(), "2 errors");
});

visit("exploring a healthy project finds a failure, which its settings then show", async (it) => {
  await it.page.getByRole("switch", { name: "no-default-route on node1" }).uncheck();
  assert.equal(await it.settled(), CLEAN);
  await it.showTab("Explore");
  await it.button("Explore").click();
  await it.button("Use these settings").first().waitFor();
  await it.button("Explore").waitFor();
  const [title] = (await it.firstError()).split("\n");
  assert.match(title ?? "", /^error\[undefined-attribute\]/);
  await it.page.locator(".finding.is-error + p button").first().click();
  assert.equal(await it.settled(), ONE_ERROR);
  assert.equal((await it.firstError()).split("\n")[0], title);
});
