import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, onTestFinished, type TestContext } from "vitest";

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)))
  .find((path) => existsSync(path));

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export const PHONE = { viewport: { width: 375, height: 740 } };

/**
 * Opens `url` in the Chromium on PATH, or skips the test when there is none. `problems` collects script errors,
 * console errors and dialogs. Pass the test's context: `test("…", async (context) => openPage(context, url))`.
 */
export async function openPage(
  context: TestContext,
  url: string,
  options: BrowserContextOptions = {},
): Promise<{ page: Page; problems: string[] }> {
  context.skip(!executablePath, "there is no Chromium on PATH");
  browser ??= chromium.launch({ executablePath });
  const page = await (await browser).newPage({ viewport: { width: 1280, height: 800 }, ...options });
  onTestFinished(() => page.close());
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  await page.goto(url);
  return { page, problems };
}

/** Whether the page is wider than its window. */
export function overflowsSideways(page: Page): Promise<boolean> {
  return page.evaluate("document.documentElement.scrollWidth > innerWidth");
}
