// Labels, contrast and the keyboard, in both themes and at both widths.

import assert from "node:assert/strict";
import axe from "axe-core";
import type { Playground } from "../scripts/driver.ts";
import { CLEAN, visit } from "./session.ts";

async function audit({ page }: Playground): Promise<void> {
  const { violations } = await page.evaluate<axe.AxeResults>(`${axe.source}; axe.run()`);
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map((it) => `${id} at ${it.target}: ${it.failureSummary}`),
  );
  assert.deepEqual(faults, []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "fits the width");
}

for (const [colorScheme, width, height] of [
  ["light", 1280, 720],
  ["dark", 768, 1024],
] as const) {
  const everyView = async (it: Playground) => {
    await audit(it);
    await it.showTab("Run");
    await it.button(/^names on cp1: error/).click();
    await audit(it);
    await it.page.getByRole("switch", { name: "no-default-route on node1" }).uncheck();
    await it.showTab("Rendered files");
    await audit(it);
    await it.showTab("Expression");
    await it.page.getByLabel("Expression or variable").fill("cluster_domain");
    await it.page.locator(".origins").first().waitFor();
    await audit(it);
    await it.button("Share").click();
    await audit(it);
  };
  visit(`axe passes every view, ${colorScheme} and ${width} wide`, everyView, {
    colorScheme,
    viewport: { width, height },
  });
}

visit("the keyboard alone gets through the editor, the tabs and a switch", async (it) => {
  const { page } = it;
  const tabTo = async (selector: string) => {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 60, `Tab reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(".cm-content");
  await tabTo("[role=tab]");
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.locator("[role=tab][aria-selected=true]:focus").innerText(), "Run");
  await tabTo("[aria-label='no-default-route on node1']");
  await page.keyboard.press("Space");
  assert.equal(await it.settled(), CLEAN);
});
