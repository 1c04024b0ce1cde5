import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { jsonLines } from "../models/support.ts";
import { openPage, overflowsSideways, PHONE } from "../support/browser.ts";
import { sandboxWithModel } from "../support/model.ts";

const MARKUP = '</script><img src=x onerror="alert(1)"><!--';
const bash = (command) => ({ toolCalls: [{ name: "bash", arguments: { command } }] });

async function withObserve(script) {
  const { box } = await sandboxWithModel(script);
  await box.ok(["install", "builtin:observe"]);
  return box;
}

test("the audit log grows over runs, and keeps the start of a call that was killed", async () => {
  const box = await withObserve([bash("true"), "done", bash("kill -9 $PPID")]);
  await box.ok(["-p", "one"]);
  expect(await box.run(["-p", "two"])).toMatchObject({ signal: "SIGKILL" });
  const log = jsonLines(box.read(join(box.agentDir, "pier/observe/audit.jsonl")));
  expect(log.map(({ event }) => event)).toEqual(["start", "end", "start"]);
});

test("/trace writes an earlier run as a page that can be stepped through", async (context) => {
  const box = await withObserve([{ thinking: "pondering", ...bash(`echo '${MARKUP}'`) }, bash("exit 3"), "all done"]);
  await box.ok(["-p", `${MARKUP} ${"long".repeat(100)}`]);
  await box.ok(["-c", "-p", "/trace run.html"]);
  const url = pathToFileURL(join(box.project, "run.html")).href;
  const { page, problems } = await openPage(context, url);
  const detail = () => page.locator("#detail").innerText();

  expect(await page.locator("#totals").innerText()).toMatch(/^6 steps · 1 failed .* 30 tokens in/);
  await page.getByRole("button", { name: "Next", exact: true }).click();
  expect(await detail()).toMatch(/Thinking\s+pondering/);
  await page.keyboard.press("ArrowRight");
  expect(await detail()).toContain(MARKUP);
  await page.keyboard.press("f");
  expect(await detail()).toMatch(/^bash\s+error[\s\S]*exit 3/);
  await page.locator("#timeline button").last().click();
  await page.reload();
  expect(await detail()).toContain("all done");
  expect(problems).toEqual([]);
  expect(await overflowsSideways((await openPage(context, url, PHONE)).page)).toBe(false);
});
