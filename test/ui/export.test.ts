import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { SessionManager } from "../../src/core/session/manager.ts";
import { openPage, overflowsSideways, PHONE } from "../support/browser.ts";
import { sandbox } from "../support/sandbox.ts";
import { prompt, reply, text } from "./support.ts";

const MARKUP = '<img src=x onerror="alert(1)"></pre></details><script>alert(2)</script>';

function conversation() {
  const box = sandbox();
  const session = SessionManager.create(box.project, box.root);
  const call = (name, args, result) => {
    session.appendMessage(reply([{ type: "toolCall", id: "call_0", name, arguments: args }]));
    session.appendMessage({
      role: "toolResult",
      toolCallId: "call_0",
      toolName: name,
      isError: false,
      timestamp: 0,
      ...result,
    });
  };
  const first = session.appendMessage(prompt(`Fix it ${MARKUP}`));
  session.appendMessage(reply("an abandoned answer"));
  session.branch(first);
  call("bash", { command: `echo ${"x".repeat(300)}` }, text(`first output ${MARKUP}`));
  call("edit", { path: "a.ts" }, { ...text("ok"), details: { diff: "-1 old\n+1 new" } });
  session.appendCustomMessageEntry("private", "not for display", false);
  session.appendMessage(
    reply(
      `**Done** ${MARKUP} [go](javascript:alert(3)) ![pixel](https://example.com/p.png)\n\n\`\`\`js\nconst a = 1\n\`\`\``,
    ),
  );
  return { box, file: session.getSessionFile() as string };
}

test("the page shows every branch, keeps text as text and fetches nothing", async (context) => {
  const { box, file } = conversation();
  await box.ok(["--export", file, "out.html"]);
  const { page, problems } = await openPage(context, pathToFileURL(`${box.project}/out.html`).href, PHONE);
  expect(await page.locator(".user").textContent()).toContain(MARKUP);
  expect(await page.locator(".tool").allTextContents()).toEqual([
    expect.stringContaining(`first output ${MARKUP}`),
    expect.stringContaining("+1 new"),
  ]);
  expect(await page.locator("strong, .hljs-keyword").allTextContents()).toEqual(["Done", "const"]);
  expect(await page.locator(".branch").textContent()).toContain("an abandoned answer");
  expect(await page.locator("script, img, a[href^=javascript]").count()).toBe(0);
  expect(await page.content()).not.toContain("not for display");
  expect([problems, await overflowsSideways(page)]).toEqual([[], false]);
});

test("the page is never written over a session", async () => {
  const { box, file } = conversation();
  const before = box.read(file);
  const { code, stderr } = await box.run(["--export", file, file]);
  expect([code, box.read(file)]).toEqual([1, before]);
  expect(stderr).toContain("ends in .html");
});
