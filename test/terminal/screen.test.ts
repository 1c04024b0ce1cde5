import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { command, enter, extension, openPi, prepare, READY, startPi } from "./support.ts";

const MODEL = "claude-sonnet-4-5";

test("the footer and the inspector keep their figures beside a long model name", async () => {
  const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 };
  const { pi } = await startPi({
    models: [{ id: MODEL, reasoning: true, cost }],
    settings: { defaultModel: MODEL },
    replies: [{ text: "Done", usage: { input: 2000, cacheRead: 20_000, output: 3500 } }],
    args: ["-e", "builtin:api-inspector"],
    terminal: { columns: 80, rows: 24 },
  });
  expect(await enter(pi, "hello", "Done")).toMatch(/90% cached · \$0\.06\d +claude-sonnet-4-5 · medium/);
  pi.resize(70, 24);
  const narrow = await pi.waitFor(/90% cached · \$0\.06\d\n scripted\/claude-sonnet-4-5 · thinking medium/);
  expect(narrow).toMatch(/…\S*sonnet-4-5 {2}200 .* \d\d:\d\d:\d\d\n/);
});

test("on a short screen a list keeps its cursor and its keys in view", async () => {
  const { pi } = await startPi({ terminal: { columns: 60, rows: 12 } });
  pi.submit("/login");
  await pi.waitFor("Sign in to a provider");
  pi.press("up");
  expect(await pi.waitFor(/ → .*\n +(\d+)\/\1\n/)).toContain("escape cancel");
});

test("what an extension logs as it loads stays on the screen", async () => {
  const { pi } = await startPi({ agent: { "extensions/talk.ts": extension('console.log("said while loading");') } });
  expect(pi.screen()).toContain("said while loading");
});

test.runIf(process.platform === "linux")("a click on a link opens it", async () => {
  const { box } = await prepare({
    replies: ["See [the page](http://localhost/page)"],
    settings: { terminal: { hyperlinks: true } },
    project: { "bin/xdg-open": '#!/bin/sh\necho "$1" > opened\n', opened: "" },
  });
  chmodSync(join(box.project, "bin/xdg-open"), 0o755);
  const pi = openPi(box, [], { env: { PATH: join(box.project, "bin") + delimiter + box.env.PATH } });
  await pi.waitFor(READY);
  const row = (await enter(pi, "where?", "See the page")).split("\n").findIndex((line) => line.includes("See the"));
  pi.type(`\x1b[<0;8;${row + 1}M\x1b[<0;8;${row + 1}m`);
  await expect.poll(() => box.read("opened"), { timeout: 30_000 }).toBe("http://localhost/page\n");
});

test("an extension that throws on every key does not keep the keyboard", async () => {
  const { pi } = await startPi({
    agent: {
      "extensions/view.ts": command(
        "view",
        'await ctx.ui.custom(() => ({ render: () => ["a view"], handleInput() { throw new Error("bad view"); } }));',
      ),
      "extensions/listen.ts": command(
        "listen",
        'ctx.ui.onTerminalInput(() => { throw new Error("bad listener"); }); ctx.ui.notify("listening");',
      ),
    },
  });
  await enter(pi, "/view", "a view");
  pi.press("escape");
  expect(await pi.waitFor("bad view")).not.toContain("a view");
  await enter(pi, "/listen", "listening");
  pi.type("still typing");
  await pi.waitFor(/listen\.ts failed.*bad listener[\s\S]*─\n still typing\n─/);
});
