// What the tests of the page share.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { launch, Playground } from "../scripts/driver.ts";
import { newFolder } from "./native.ts";

export const CLEAN = "0 errors";
export const ONE_ERROR = "1 error";

export const site = await launch();
after(site.close);

/** A test in a fresh profile. It also fails on any error in the page, and on any request after the page has loaded. */
export function visit(name: string, use: (it: Playground) => Promise<void>, options?: BrowserContextOptions): void {
  test(name, async (context) => {
    const playground = await site.visit(site.url, options);
    context.after(() => playground.page.context().close());
    const late: string[] = [];
    let isLoading = false;
    const noteLoaded = (page: Page) =>
      page.on("worker", () => {
        isLoading = false;
      });
    noteLoaded(playground.page);
    playground.page.context().on("page", noteLoaded);
    playground.page.context().on("request", (request) => {
      isLoading ||= request.isNavigationRequest();
      if (!isLoading && !request.url().startsWith("blob:")) late.push(request.url());
    });
    await use(playground);
    assert.deepEqual(playground.errors, []);
    assert.deepEqual(late, []);
  });
}

/** Writes a folder with this name, and gives its path. */
export function folderOf(name: string, files: Record<string, string | Uint8Array>): string {
  const folder = join(newFolder(), name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export async function openFolder(it: Playground, name: string, files: Record<string, string>): Promise<string> {
  await it.drop(folderOf(name, files));
  return await it.opened(name);
}

/** Another tab of the same profile. */
export async function secondTab({ page }: Playground): Promise<Playground> {
  const tab = new Playground(await page.context().newPage());
  await tab.page.goto(site.url);
  await tab.settled();
  return tab;
}

export async function dismissed({ page }: Playground): Promise<string> {
  const text = await page.locator("[role=alert] .notice span").innerText();
  await page.getByRole("button", { name: "Dismiss" }).click();
  return text;
}

/** Waits until the last change is stored: a transaction that starts now ends after those before it. */
export async function stored(playground: Playground): Promise<void> {
  await playground.settled();
  await playground.page.evaluate(async () => {
    const opening = indexedDB.open("kjinja");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const reading = opening.result.transaction("work").objectStore("work").count();
    await new Promise((resolve) => reading.addEventListener("success", resolve));
  });
}

export async function reload(playground: Playground): Promise<string> {
  await stored(playground);
  await playground.page.reload();
  return await playground.settled();
}

export async function shareLink(playground: Playground): Promise<string> {
  await playground.button("Share").click();
  const link = await playground.page.getByLabel("Link", { exact: true }).inputValue();
  await playground.page.keyboard.press("Escape");
  return link;
}
