// Drives the built playground in Chromium, for the tests, the benchmark and the screenshot.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { serve } from "./server.ts";

/** Long enough for an unoptimised build on a busy machine. */
export const TIMEOUT_MS = Number(process.env.TIMEOUT_MS ?? 120_000);
const QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);

export function findBrowser(program: string, variable: string): string {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
  const found = process.env[variable] || onPath.find(existsSync);
  if (!found) throw new Error(`needs ${program} on PATH, or ${variable} set to such a browser`);
  return found;
}

export async function launch() {
  const executablePath = findBrowser("chromium", "CHROMIUM");
  const browser = await chromium.launch({ executablePath, args: [...QUIET, "--no-first-run"] });
  const { server, url } = await serve(0);
  /** A page in a fresh profile. */
  async function newPage(options: BrowserContextOptions = {}): Promise<Page> {
    const context = await browser.newContext({ viewport: { width: 1440, height: 820 }, ...options });
    context.setDefaultTimeout(TIMEOUT_MS);
    return await context.newPage();
  }
  return {
    url,
    newPage,
    async visit(address = url, options: BrowserContextOptions = {}): Promise<Playground> {
      const playground = new Playground(await newPage(options));
      await playground.page.goto(address);
      await playground.settled();
      return playground;
    },
    async close(): Promise<void> {
      await browser.close();
      server.close();
    },
  };
}

export class Playground {
  readonly page: Page;
  /** Uncaught errors, and all that the console calls an error, which includes breaches of the CSP. */
  readonly errors: string[] = [];

  constructor(page: Page) {
    this.page = page;
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  get editor(): Locator {
    return this.page.locator(".cm-content");
  }

  /** Waits for the run under way, and gives its count of errors, such as `1 error`. */
  async settled(): Promise<string> {
    // Yew may put the last action off to a timer, and drawing it to a few more.
    await this.page.evaluate(async () => {
      for (let turn = 0; turn < 10; turn++) await new Promise((resolve) => setTimeout(resolve));
    });
    const verdict = this.page.locator('.verdict[aria-busy="false"]');
    return (await verdict.innerText()).replace(/,.*/, "");
  }

  firstError(): Promise<string> {
    return this.page.locator(".finding.is-error").first().innerText();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async choose(label: string, value: string): Promise<string> {
    await this.page.getByLabel(label, { exact: true }).selectOption(value);
    return await this.settled();
  }

  async showTab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
    await this.settled();
  }

  async openFile(path: string): Promise<void> {
    const search = this.page.getByLabel("Search files");
    await search.fill(path);
    await this.page.getByTitle(path, { exact: true }).click();
    await search.clear();
  }

  /** Adds text to the end of the open file, as pasting would. */
  async append(text: string): Promise<void> {
    await this.editor.press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  async replaceText(text: string): Promise<string> {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("Delete");
    await this.page.keyboard.insertText(text);
    return await this.settled();
  }

  /** The open file, which must be short enough for the editor to draw whole. */
  async text(): Promise<string> {
    return (await this.page.locator(".cm-line").allTextContents()).join("\n");
  }

  async textOf(path: string): Promise<string> {
    await this.openFile(path);
    await this.page.getByRole("heading", { name: path, exact: true }).waitFor();
    return await this.text();
  }

  /** Drops a file on the editor. The browser reads it from disk, as it would from a file manager. */
  async drop(path: string, target: Locator = this.page.locator(".editor")): Promise<void> {
    const box = await target.boundingBox();
    if (!box) throw new Error("the target of the drop is not shown");
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, x, y, data });
    }
  }

  /** Waits until the project with this name is open and has run. */
  async opened(name: string): Promise<string> {
    await this.page.locator(".top option:checked", { hasText: name }).waitFor({ state: "attached" });
    return await this.settled();
  }
}
