// The page gives the terminal's answer, and shows it for any number of hosts.

import assert from "node:assert/strict";
import { kjinja } from "./native.ts";
import { CLEAN, folderOf, ONE_ERROR, openFolder, visit } from "./session.ts";

const TYPO = "- hosts: all\n  tasks:\n    - debug: {msg: '{{ greeting }}'}\n";

visit("scenarios and their expectations apply", async (it) => {
  await it.choose("Project", "web-stack");
  await it.openFile("kjinja.yml");
  await it.append("      - {task: Install the web server, args: {name: apache}}\n");
  await it.settled();
  assert.equal(await it.choose("Scenario", "rocky"), ONE_ERROR);
  assert.match(await it.firstError(), /^error\[expectation\]/);
  await it.choose("Scenario", "production");
  assert.equal(await it.page.locator(".finding").count(), 0);
  assert.equal(await it.page.locator(".verdict.is-passed").count(), 0, "another scenario still fails");
});

visit("rule levels, ignore comments and baselines apply, and a misspelt key is refused", async (it) => {
  const settings = "playbook: site.yml\ninventory: hosts.ini\n";
  assert.equal(
    await openFolder(it, "shop", { "site.yml": TYPO, "hosts.ini": "web1", "kjinja.yml": settings }),
    ONE_ERROR,
  );
  await it.openFile("kjinja.yml");
  assert.equal(await it.replaceText(`${settings}rules: {undefined-variable: warning}\n`), CLEAN);
  assert.equal(await it.page.locator(".finding.is-warning").count(), 1);
  await it.replaceText(`${settings}inventroy: hosts.ini\n`);
  assert.match(await it.firstError(), /inventroy/);
  await it.replaceText(settings);
  await it.openFile("site.yml");
  assert.equal(await it.replaceText(TYPO.replace("}'}", "}'} # kjinja: ignore[undefined-variable]")), CLEAN);

  const known = folderOf("known", {
    "site.yml": TYPO,
    "hosts.ini": "web1",
    "kjinja.yml": `${settings}baseline: known.json`,
  });
  kjinja(known, ["test", "--update-baseline"]);
  await it.drop(known);
  assert.equal(await it.opened("known"), CLEAN);
});

visit("the guess follows ansible.cfg, and every inventory is on offer", async (it) => {
  await openFolder(it, "shop", {
    "ansible.cfg": "[defaults]\ninventory = production\n",
    "site.yml": TYPO,
    production: "[web]\nweb1 greeting=hi\n",
    "lab/hosts.yml": "web:\n  hosts:\n    lab1:\n",
    "contrib/hosts": "other1\n",
  });
  await it.page.getByRole("rowheader", { name: "web1" }).waitFor();
  const offered = await it.page.getByLabel("Inventory", { exact: true }).locator("option").allTextContents();
  assert.deepEqual(offered.slice(1).sort(), ["contrib/hosts", "lab/hosts.yml", "production"]);
});

visit("a run that checked next to nothing is not green", async (it) => {
  const play = (hosts: string, count: number) => `- hosts: ${hosts}\n  tasks:\n${"    - ping:\n".repeat(count)}`;
  await openFolder(it, "shop", { "site.yml": play("all", 1) + play("web", 200), "hosts.ini": "lab1\n[web]\n" });
  assert.match(await it.page.locator(".caution").innerText(), /checked next to nothing/);
  assert.equal(await it.page.locator(".verdict.is-passed, .all-clear").count(), 0);
});

visit("a failure on one of 1,000 hosts comes first, with the argument at fault", async (it) => {
  await openFolder(it, "fleet", {
    "hosts.ini": "[web]\nweb[1:1000]\n[web:vars]\nwanted=present\n",
    "host_vars/web45.yml": "wanted: there\n",
    "site.yml": "- hosts: all\n  gather_facts: false\n  tasks:\n    - user: {name: shop, state: '{{ wanted }}'}\n",
  });
  await it.showTab("Run");
  assert.deepEqual(await it.page.locator(".picture thead th").allTextContents(), [
    "Role",
    "web45",
    "web1 and 998 more",
  ]);
  await it.button(/ on web45: error/).click();
  assert.equal(await it.page.locator(".tasks mark").innerText(), 'state: "there"');

  await it.page.getByLabel("Filter hosts").fill("web99");
  await it.choose("Project", "missing-address");
  assert.equal(await it.page.locator(".hosts tbody tr").count(), 3, "the filter ends with its list");
});

visit("the picture says why a task was skipped, and which host is unreachable", async (it) => {
  await it.choose("Project", "web-stack");
  await it.page.getByRole("switch", { name: "no-facts on web2" }).check();
  await it.showTab("Run");
  await it.button(/ on web2: unreachable/).waitFor();
  await it.button(/^shop on web1: passed/).click();
  const selinux = it.page.locator("details", { hasText: "SELinux" });
  await selinux.locator("summary").click();
  assert.match(await selinux.innerText(), /Skipped, as this is false: .*RedHat/);
  const install = it.page.locator("details", { hasText: "Install the web server" });
  await install.locator("summary").click();
  assert.match(await install.locator(".value").innerText(), /name"?: "nginx"/);
});

visit("Changes shows the plan of the last edit, or of all, on every host", async (it) => {
  await openFolder(it, "shop", {
    "hosts.ini": "web1\nweb2\n",
    "group_vars/all.yml": "port: 80\nowner: ann\n",
    "site.yml": "- hosts: all,localhost\n  tasks:\n    - copy: {dest: /etc/shop, content: '{{ port }} {{ owner }}'}\n",
  });
  // However slow the machine, the typing then counts as one edit.
  await it.page.clock.setFixedTime(0);
  await it.showTab("Changes");
  await it.openFile("group_vars/all.yml");
  const change = async (text: string, expected: string) => {
    await it.replaceText(text);
    await it.page.locator(".plan ins", { hasText: expected }).waitFor();
    return await it.page.locator(".plan del").allTextContents();
  };
  assert.deepEqual(await change("port: 8\nowner: ann\n", "8 ann"), ["80 ann"]);
  assert.deepEqual(await change("port: 81\nowner: ann\n", "81 ann"), ["80 ann"], "half a value is no base");
  assert.match(await it.page.locator(".plan").innerText(), /port[\s\S]*localhost/);
  await it.choose("System of web1", "rocky-9");
  await it.page.getByText("This changes nothing on any host.").waitFor();
  await it.choose("Since", "the project was opened");
  await it.page.locator(".plan ins", { hasText: "81 ann" }).waitFor();
});

visit("a finding of Explore is put in force and taken back, and old results say so", async (it) => {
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
  assert.match(await it.page.locator(".in-force").innerText(), /In force, from Explore: --/);
  await it.button("Take back").click();
  assert.equal(await it.settled(), CLEAN);
  await it.append("# edited\n");
  await it.showTab("Explore");
  assert.match(await it.page.locator(".caution").innerText(), /has changed since this search/);
});

visit("a setting for a host that is gone can be cleared", async (it) => {
  await it.openFile("hosts.ini");
  await it.replaceText((await it.text()).replaceAll("node1", "node7"));
  await it.button("Clear that setting").click();
  assert.equal(await it.settled(), CLEAN);
  assert.doesNotMatch(await it.textOf("kjinja.yml"), /^faults/m);
});
