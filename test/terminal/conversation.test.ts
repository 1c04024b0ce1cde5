import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { colorOf, enter, heldReply, startPi } from "./support.ts";

const bash = (command: string) => ({ toolCalls: [{ name: "bash", arguments: { command } }] });

test("a turn shows thinking, Markdown, highlighted code, a coloured diff and what it cost", async () => {
  const edit = { name: "edit", arguments: { path: "a.ts", edits: [{ oldText: "before", newText: "after" }] } };
  const usage = { input: 2000, output: 50 };
  const { pi, box } = await startPi({
    models: [{ id: "scripted", reasoning: true, cost: { input: 10, output: 100, cacheRead: 0, cacheWrite: 0 } }],
    project: { "a.ts": "before\n", "AGENTS.md": "Be brief." },
    replies: [
      { thinking: "Pondering the file", toolCalls: [edit], usage },
      { text: 'It is **done**:\n\n```ts\nconst word = "text";\n```', usage },
    ],
  });
  const screen = await enter(pi, "change it", "const word");
  expect(screen).toMatch(
    /Context +AGENTS\.md[\s\S]*change it[\s\S]*Pondering the file[\s\S]*edit a\.ts[\s\S]*It is done:/,
  );
  expect(screen).toMatch(/-\s*1 before\n.*\+\s*1 after/);
  expect(colorOf(pi, "before")).not.toBe(colorOf(pi, "after"));
  expect(colorOf(pi, "const")).not.toBe(colorOf(pi, '"text"'));
  expect(screen).toMatch(/1\.6% of 128k · ↑4(\.0)?k ↓100 · \$0\.050 +scripted\/scripted · thinking medium/);
  expect(box.read("a.ts")).toBe("after\n");

  pi.press("ctrl+t");
  await pi.waitForGone("Pondering the file");
  pi.press("ctrl+t");
  await pi.waitFor("Pondering the file");
});

test("Enter steers the running task and Alt+Enter waits for its end", async () => {
  const { reply, release } = heldReply("Starting");
  const { pi, model } = await startPi({ replies: [reply, "Steered", "Followed up"] });
  pi.submit("begin");
  await pi.waitFor("Starting");
  pi.paste("afterwards");
  pi.press("alt+enter");
  pi.submit("go left");
  await pi.waitFor(/Steering: go left\n.*Follow-up: afterwards/);
  release();
  expect(await pi.waitFor("Followed up")).not.toContain("Steering:");
  expect(model.requests.map(({ lastText }) => lastText)).toEqual(["begin", "go left", "afterwards"]);
});

test("Alt+Up takes queued text back, and Escape aborts without losing any", async () => {
  const { pi, model } = await startPi({ replies: [{ text: "Starting", hold: true }, "Again"] });
  pi.submit("begin");
  await pi.waitFor("Starting");
  pi.submit("first thought");
  await pi.waitFor("Steering: first thought");
  pi.press("alt+up");
  await pi.waitFor(/─\n first thought\n─/);
  pi.press("enter");
  await pi.waitFor("Steering: first thought");
  pi.type("second");
  pi.press("escape");
  await pi.waitFor(/Aborted[\s\S]*─\n first thought\n\n second\n─/);
  expect(model.requests).toHaveLength(1);
  pi.press("enter");
  await pi.waitFor("Again");
  expect(model.requests[1]?.lastText).toBe("first thought\n\nsecond");
});

test("Escape stops a running tool and a retry's wait", async () => {
  const { pi, model } = await startPi({
    settings: { retry: { baseDelayMs: 50_000 } },
    replies: [bash("echo begun-$((1+1)); sleep 100"), { status: 503, error: "overloaded" }],
  });
  pi.submit("run it");
  await pi.waitFor("begun-2");
  pi.press("escape");
  await pi.waitForGone("to stop");
  pi.submit("again");
  await pi.waitFor("Retry 1 of 3");
  pi.press("escape");
  await pi.waitForGone("to stop");
  expect(model.requests).toHaveLength(2);
});

test("Ctrl+O unfolds tool output, whose control characters do nothing", async () => {
  const noisy = String.raw`seq -f 'row-%g' 25; printf '\033[2J\033]0;stolen\007\033[?1049l\033[31mred\b\b\r\000 end\n'`;
  const { pi } = await startPi({
    project: { "noisy.sh": noisy },
    replies: [bash("sh noisy.sh"), "Finished"],
    terminal: { rows: 60 },
  });
  const titles: string[] = [];
  pi.emulator.onTitleChange((title) => titles.push(title));
  const folded = await enter(pi, "print", "Finished");
  expect(folded).toMatch(/row-25[\s\S]* end/);
  expect(folded).not.toContain("row-2\n");
  pi.press("ctrl+o");
  await pi.waitFor("row-2\n");
  expect(titles).not.toContain("stolen");
  expect(pi.emulator.buffer.active.type).toBe("alternate");
});

test("the model sees a ! command's output, and not a !! command's", async () => {
  const { pi, model } = await startPi({ replies: ["Seen"] });
  await enter(pi, "!echo shared-$((1+1))", "shared-2");
  await enter(pi, "!!echo private-$((1+2))", "not sent to the model");
  pi.submit("!sleep 100");
  await pi.waitFor("Running…");
  pi.press("escape");
  await pi.waitFor("cancelled");
  await enter(pi, "well?", "Seen");
  expect(JSON.stringify(model.requests[0]?.body)).toContain("shared-2");
  expect(JSON.stringify(model.requests[0]?.body)).not.toContain("private");
});

test.each(["fullscreen", "regular"])("wide characters survive resizing in %s mode", async (mode) => {
  const text = `${"日本語のテキスト🎉".repeat(8)}終`;
  const { pi } = await startPi({ replies: [text], args: ["--tui-mode", mode] });
  await enter(pi, "こんにちは 👩‍👩‍👧", "終");
  for (const columns of [12, 31, 120]) {
    pi.resize(columns, 50);
    await pi.waitFor(new RegExp(`^─{${columns}}\n.*\n─{${columns}}\n.*\n.*\\S`, "m"));
  }
  expect(pi.screen().replace(/\s/g, "")).toContain(text);
});

test("the footer follows the branch", async () => {
  const { pi, box } = await startPi({
    project: { ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/keep": "", ".git/refs/keep": "" },
  });
  await pi.waitFor("project (main)");
  execFileSync("git", ["symbolic-ref", "HEAD", "refs/heads/feature/x"], { cwd: box.project, env: box.env });
  await pi.waitFor("project (feature/x)");
});

test("/new during a turn returns what was queued to the editor", async () => {
  const { pi } = await startPi({ replies: [heldReply("Starting").reply] });
  pi.submit("begin");
  await pi.waitFor("Starting");
  pi.submit("not yet sent");
  await pi.waitFor("Steering: not yet sent");
  pi.submit("/new");
  expect(await pi.waitFor("Started a new conversation")).toMatch(/─\n not yet sent\n─/);
});
