import { expect, test } from "vitest";
import { command, enter, extension, openPi, prepare, READY, startPi } from "./support.ts";

test("the editor takes typing while extensions load, and the first request waits for them", async () => {
  const slow = extension(
    `while (!existsSync("go")) await new Promise((resume) => setTimeout(resume, 10));
    pi.on("input", ({ text }) => ({ action: "transform", text: text + " (seen)" }));`,
    'import { existsSync } from "node:fs";',
  );
  const { box, model } = await prepare({ agent: { "extensions/slow.ts": slow }, replies: ["One", "Two"] });
  const pi = openPi(box, ["from the command line"]);
  await pi.waitFor("Loading…");
  pi.type("typed early\rand still typing");
  await pi.waitFor(/Waiting: typed early[\s\S]*and still typing/);
  expect(model.requests).toEqual([]);
  box.writeProject({ go: "" });
  expect(await pi.waitFor("Two")).toMatch(/─\n and still typing\n─/);
  expect(model.requests.map(({ lastText }) => lastText)).toEqual([
    "from the command line (seen)",
    "typed early (seen)",
  ]);
});

test("keys pressed before anything is drawn are kept", async () => {
  const pi = openPi((await prepare()).box);
  pi.type("before the first frame");
  await pi.waitFor(/─\n before the first frame\n─[\s\S]*% of/);
});

test("the / menu lists every kind of command with descriptions and hints, and Tab completes", async () => {
  const { pi, model } = await startPi({
    replies: ["Reviewed"],
    agent: {
      "extensions/zap.ts": command("zap", ""),
      "prompts/zreview.md": "---\ndescription: Review a file\nargument-hint: <file>\n---\nReview $1 now",
      "skills/zed/SKILL.md": "---\nname: zed\ndescription: Knows about zed\n---\nBody",
    },
  });
  pi.type("/z");
  const menu = await pi.waitFor("Knows about zed");
  expect(menu).toMatch(/zap +About zap/);
  expect(menu).toMatch(/zreview +<file> — Review a file/);
  pi.type("rev");
  await pi.waitForGone("About zap");
  pi.press("tab");
  await enter(pi, "a.ts", "Reviewed");
  expect(model.requests[0]?.lastText).toBe("Review a.ts now");
});

test("@ searches the files that git would not ignore, and Tab completes a path", async () => {
  const { pi, model } = await startPi({
    replies: ["Read"],
    project: { ".gitignore": "build/", "build/widget.js": "", "src/deep/my widget.ts": "", "notes/today.md": "" },
  });
  pi.type("see @widg");
  expect(await pi.waitFor("src/deep/my widget.ts")).not.toContain("build/");
  pi.press("tab");
  await pi.waitFor('see "src/deep/my widget.ts"');
  pi.type("and notes/to\t");
  await pi.waitFor("and notes/today.md");
  pi.press("enter");
  expect((await model.waitForRequest(0)).lastText).toBe('see "src/deep/my widget.ts" and notes/today.md');
});

test("Shift+Enter adds a line, a large paste arrives whole, and Up brings a message back", async () => {
  const { pi, model } = await startPi({ replies: ["Two lines", "Got it all"] });
  pi.type("one");
  pi.press("shift+enter");
  await enter(pi, "two", "Two lines");
  pi.press("up");
  await pi.waitFor(/─\n one\n two\n─/);
  pi.press("ctrl+c");
  const log = Array.from({ length: 5000 }, (_, index) => `line ${index} of a long log`).join("\n");
  pi.paste(log);
  await pi.waitFor("[paste #1 +5000 lines]");
  pi.press("enter");
  await pi.waitFor(/line 4999 of a long log[\s\S]*Got it all/);
  expect(model.requests.map(({ lastText }) => lastText)).toEqual(["one\ntwo", log]);
});

test("keybindings.json rebinds keys, a fault in it is named, and /hotkeys shows what is in force", async () => {
  const { pi } = await startPi({
    models: [{ id: "scripted" }, { id: "second" }],
    agent: { "keybindings.json": { "app.model.cycleForward": "ctrl+n", "app.nonsense": "ctrl+b" } },
    terminal: { columns: 160 },
  });
  await pi.waitFor(/keybindings\.json:3: "app\.nonsense" is not an action/);
  pi.press("ctrl+p", "ctrl+n");
  await pi.waitFor("Model: scripted/second");
  await enter(pi, "/hotkeys", /ctrl\+n .*\(app\.model\.cycleForward\)/);
});

test("Ctrl+G edits the message in the user's editor", async () => {
  const { pi } = await startPi({ settings: { externalEditor: `sh -c 'read word; echo " $word" >> "$0"'` } });
  pi.type("draft");
  await pi.waitFor("draft");
  pi.press("ctrl+g");
  await pi.waitFor(() => pi.emulator.buffer.active.type === "normal");
  pi.type("finished\n");
  await pi.waitFor(/─\n draft finished\n─/);
});

test("a mistyped command is not sent to the model, but a path is", async () => {
  const { pi, model } = await startPi({ replies: ["A folder"] });
  await enter(pi, "/setings", "did you mean /settings?");
  await enter(pi, "/usr/bin", "A folder");
  expect(model.requests.map(({ lastText }) => lastText)).toEqual(["/usr/bin"]);
});

test("while an extension holds up the start, Escape takes a message back and /quit leaves", async () => {
  const { box } = await prepare({ agent: { "extensions/slow.ts": extension("await new Promise(() => {});") } });
  const pi = openPi(box);
  await pi.waitFor("Loading…");
  pi.submit("on second thoughts");
  await pi.waitFor("Waiting: on second thoughts");
  pi.press("escape");
  expect(await pi.waitFor(/─\n on second thoughts\n─/)).not.toContain("Waiting");
  pi.press("ctrl+c");
  pi.submit("/quit");
  expect((await pi.exited).exitCode).toBe(0);
  expect(pi.output()).not.toMatch(READY);
});
