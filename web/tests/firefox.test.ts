// The main paths in Firefox. Playwright drives only its own build of that, so Puppeteer speaks WebDriver BiDi to it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import puppeteer, { type Page } from "puppeteer-core";
import { findBrowser, TIMEOUT_MS } from "../scripts/driver.ts";
import { EXAMPLES } from "../scripts/projects.ts";
import { serve } from "../scripts/server.ts";
import { newFolder } from "./native.ts";

const { server, url } = await serve(0);
const browser = await puppeteer.launch({ browser: "firefox", executablePath: findBrowser("firefox-esr", "FIREFOX") });
after(async () => {
  await browser.close();
  server.close();
});

async function open(address: string): Promise<Page> {
  const page = await (await browser.createBrowserContext()).newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.setViewport({ width: 1440, height: 820 });
  await page.goto(address);
  return page;
}

/** Waits for the text. The page's policy forbids the evaluation that Puppeteer's own waits use. */
async function shows(page: Page, selector: string, text: string): Promise<void> {
  const read = (it: string) => [...document.querySelectorAll(it)].map((node) => node.textContent).join("\n");
  let shown = "";
  for (const start = Date.now(); !shown.includes(text) && Date.now() - start < TIMEOUT_MS; ) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    shown = await page.evaluate(read, selector);
  }
  assert.ok(shown.includes(text), `${selector} shows ${text}, not: ${shown}`);
}

test("in Firefox, a switch and typing change the result, survive a reload and travel in a link", async () => {
  const page = await open(url);
  await shows(page, ".finding", "undefined-attribute");
  await page.click("[aria-label='no-default-route on node1']");
  await shows(page, ".verdict", "0 errors");
  await page.click(".code");
  await page.keyboard.down("Control");
  await page.keyboard.press("End");
  await page.keyboard.up("Control");
  await page.keyboard.type("- debug: msg={{typo}}");
  await shows(page, ".finding", "`typo`");
  await page.reload();
  await shows(page, ".finding", "`typo`");

  await page.click(".top .primary");
  await shows(page, "dialog", "Copy link");
  const link = await page.evaluate(() => document.querySelector<HTMLInputElement>("dialog input")?.value ?? "");
  await shows(await open(link), ".finding", "`typo`");
});

test("in Firefox, an archive opens", async () => {
  const archive = join(newFolder(), "registries.tar.gz");
  execFileSync("tar", ["czf", archive, "-C", EXAMPLES, "registries-dict"]);
  const page = await open(url);
  await shows(page, ".verdict", "1 error");
  const [, picker] = await page.$$(".top input[type=file]");
  await picker?.uploadFile(archive);
  await shows(page, ".finding", "with_dict");
});
