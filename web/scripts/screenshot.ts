// Takes the picture that the README and docs/playground.md show.

import { join } from "node:path";
import { launch } from "./driver.ts";
import { ROOT } from "./projects.ts";

const site = await launch();
const { page } = await site.visit(site.url, { viewport: { width: 1600, height: 680 }, deviceScaleFactor: 1.5 });
await page.screenshot({ path: join(ROOT, "docs/playground.png") });
await site.close();
