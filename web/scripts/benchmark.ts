// Times the playground on a kubespray v2.21.0 release, and weighs its download.
// Usage: npm run benchmark -- ARCHIVE

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { launch, type Playground } from "./driver.ts";

const ROUNDS = 5;
const INVENTORY = `cp1 ansible_host=192.0.2.11
node1 ansible_host=192.0.2.12
node2 ansible_host=192.0.2.13
[kube_control_plane]
cp1
[etcd]
cp1
[kube_node]
node1
node2
[k8s_cluster:children]
kube_control_plane
kube_node
`;
const REGISTRIES = 'containerd_insecure_registries:\n  "192.0.2.199:5000": "http://192.0.2.199:5000"\n';

const [given] = process.argv.slice(2);
if (!given) throw new Error("usage: npm run benchmark -- kubespray-2.21.0.tar.gz");
const archive = resolve(process.env.INIT_CWD ?? ".", given);

const scratch = mkdtempSync(join(tmpdir(), "kjinja-benchmark-"));
const inventory = join(scratch, "lab");
mkdirSync(join(inventory, "group_vars"), { recursive: true });
writeFileSync(join(inventory, "hosts.ini"), INVENTORY);
writeFileSync(join(inventory, "group_vars/all.yml"), REGISTRIES);

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Playwright's own waits back off to half a second, which is too coarse to time with. */
function until({ page }: Playground, selector: string, text: string, isShown = true): Promise<unknown> {
  return page.waitForFunction(
    (it) =>
      [...document.querySelectorAll(it.selector)].some((node) => node.textContent?.includes(it.text)) === it.isShown,
    { selector, text, isShown },
    { polling: 10 },
  );
}

async function round(playground: Playground): Promise<Record<string, number>> {
  const { page } = playground;
  const registryFinding = (isShown: boolean) =>
    until(playground, ".finding", "containerd_insecure_registries", isShown);
  const dropped = await seconds(async () => {
    await playground.drop(archive);
    await until(playground, ".results[aria-busy=false] .summary", "cluster.yml");
  });
  const found = await seconds(async () => {
    await page.getByLabel("Add folder").setInputFiles(inventory);
    await registryFinding(true);
  });
  await playground.openFile("lab/group_vars/all.yml");
  await playground.editor.press("ControlOrMeta+a");
  const edited = await seconds(async () => {
    await page.keyboard.insertText("containerd_insecure_registries: {}\n");
    await registryFinding(false);
  });
  return {
    "drop to first report": dropped,
    "inventory added to registry finding": found,
    "both together": dropped + found,
    "edit of group_vars to its result": edited,
  };
}

const site = await launch();
try {
  const rounds: Record<string, number>[] = [];
  for (let count = 0; count < ROUNDS; count++) {
    const playground = await site.visit();
    rounds.push(await round(playground));
    await playground.page.close();
  }
  console.log(`${basename(archive)}: median and range of ${ROUNDS} rounds, each in a fresh profile`);
  for (const name of Object.keys(rounds[0] ?? {})) {
    const times = rounds.map((it) => it[name] ?? Number.NaN).sort((a, b) => a - b);
    const [median, least, most] = [times[ROUNDS >> 1], times[0], times.at(-1)].map((time) => time?.toFixed(2));
    console.log(`  ${name}: ${median} s (${least} to ${most})`);
  }

  const page = await site.newPage();
  const addresses: string[] = [];
  page.on("request", (request) => request.url().startsWith("http") && addresses.push(request.url()));
  await page.goto(site.url);
  await page.locator(".finding").first().waitFor();
  let total = 0;
  for (const address of addresses) {
    const { length } = gzipSync(await (await fetch(address)).arrayBuffer());
    console.log(`  ${new URL(address).pathname}: ${Math.round(length / 1000)} kB gzipped`);
    total += length;
  }
  console.log(`  the whole download: ${(total / 1e6).toFixed(2)} MB gzipped`);
} finally {
  await site.close();
  rmSync(scratch, { recursive: true });
}
