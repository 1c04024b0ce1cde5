import { expect, test } from "vitest";
import { colorOf, command, enter, extension, heldReply, startPi, themeFile } from "./support.ts";

const GREETER = {
  "extensions/greeter/index.ts": command(
    "greet",
    'ctx.ui.notify(word + " " + args);',
    'import { word } from "./word.ts";',
  ),
  "extensions/greeter/word.ts": 'export const word = "hello";',
};

test("a good save is live at once, and a broken one keeps the old version and shows its code frame by the editor", async () => {
  const longReply = Array.from({ length: 60 }, (_, index) => `Paragraph ${index}`).join("\n\n");
  const { pi, box } = await startPi({ agent: GREETER, replies: [longReply] });
  await enter(pi, "/greet one", "hello one");
  box.writeAgent({ "extensions/greeter/word.ts": 'export const word = "howdy";' });
  await pi.waitFor(/Reloaded greeter \(\d+ ms\)/);
  await enter(pi, "/greet two", "howdy two");

  box.writeAgent({ "extensions/greeter/word.ts": "// greeting\nexport const word = = 1;" });
  await pi.waitFor("word.ts:2");
  await enter(pi, "fill the screen", "Paragraph 59");
  expect(pi.screen()).toMatch(/word\.ts:2[\s\S]*export const word = = 1;[\s\S]*still running.*\n.*\n\n─/);
  await enter(pi, "/reload", /Paragraph 59[\s\S]*word\.ts:2/);
  await enter(pi, "/greet three", "howdy three");

  box.writeAgent({ "extensions/greeter/word.ts": 'export const word = "howdy";' });
  await pi.waitForGone("word.ts:2");
  await enter(pi, "/greet four", "howdy four");
});

test("a save during a reply waits for its end", async () => {
  const { reply, release } = heldReply("Still talking");
  const { pi, box } = await startPi({ agent: GREETER, replies: [reply] });
  pi.submit("talk");
  await pi.waitFor("Still talking");
  box.writeAgent({ "extensions/greeter/word.ts": 'export const word = "later";' });
  pi.submit("/reload");
  await pi.waitFor("Reloading when this turn has ended");
  pi.submit("/greet meanwhile");
  await pi.waitFor("hello meanwhile");
  release();
  await pi.waitFor("Reloaded");
  await enter(pi, "/greet now", "later now");
});

test("a reload closes both of an extension's overlays and its widget, and leaves another's alone", async () => {
  const overlays = `
    ctx.ui.setWidget("mine", ["my widget"]);
    for (const anchor of ["top-left", "top-right"]) {
      void ctx.ui.custom(() => ({ render: () => ["overlay at " + anchor], invalidate() {} }), { overlay: true, overlayOptions: { anchor, width: 30 } });
    }`;
  const { pi, box } = await startPi({
    agent: {
      "extensions/two.ts": command("two", overlays),
      "extensions/other.ts": extension(
        'pi.on("session_start", (_, ctx) => ctx.ui.setWidget("other", ["other widget"]));',
      ),
    },
  });
  await enter(pi, "/two", /overlay at top-left +overlay at top-right/);
  box.writeAgent({ "extensions/two.ts": command("two", 'ctx.ui.notify("second version");') });
  const screen = await pi.waitFor("Reloaded two");
  expect(screen).not.toMatch(/overlay at|my widget/);
  expect(screen).toContain("other widget");
  await enter(pi, "/two", "second version");
});

test("an extension added to settings after a start with none has a working UI", async () => {
  const { pi, box, settings } = await startPi();
  box.writeAgent({ "late.ts": command("late", 'ctx.ui.notify("answered " + (await ctx.ui.confirm("Sure?", "")));') });
  box.writeAgent({ "settings.json": { ...settings(), extensions: ["late.ts"] } });
  await pi.waitFor(/Extensions +late/);
  await enter(pi, "/late", "Sure?");
  pi.press("enter");
  await pi.waitFor("answered true");
});

test("an extension that is broken at the start is named with its line, and loads once it is fixed", async () => {
  const { pi, box } = await startPi({
    agent: { "extensions/bad.ts": 'export default () => {\n  throw new Error("no luck");\n};' },
  });
  await pi.waitFor(/bad\.ts:2[\s\S]*no luck[\s\S]*pi disable/);
  box.writeAgent({ "extensions/bad.ts": command("fixed", 'ctx.ui.notify("works now");') });
  await pi.waitFor("Reloaded bad");
  await enter(pi, "/fixed", "works now");
});

test("a template reloads on save, and /reload reads the keys again", async () => {
  const { pi, box, model } = await startPi({ replies: ["Answered"], models: [{ id: "scripted" }, { id: "second" }] });
  box.writeAgent({ "prompts/ask.md": "A new template", "keybindings.json": { "app.model.cycleForward": "ctrl+n" } });
  await pi.waitFor(/Templates +\/ask/);
  await enter(pi, "/ask", "Answered");
  expect(model.requests[0]?.lastText).toBe("A new template");
  await enter(pi, "/reload", /Answered\n\n ↻ Reloaded/);
  pi.press("ctrl+n");
  await pi.waitFor("Model: scripted/second");
});

test("a saved theme recolours the screen", async () => {
  const { pi, box } = await startPi({
    settings: { theme: "mine" },
    agent: { "themes/mine.json": themeFile("mine", "#ff0000") },
  });
  await pi.waitFor(() => colorOf(pi, "Pier") === 0xff0000);
  box.writeAgent({ "themes/mine.json": themeFile("mine", "#00ff00") });
  await pi.waitFor(() => colorOf(pi, "Pier") === 0x00ff00);
});

test("an error in the background while extensions load is named, and the start goes on", async () => {
  const { pi } = await startPi({
    replies: ["Still here"],
    agent: {
      "extensions/a-early.ts": extension('Promise.reject(new Error("too soon"));'),
      "extensions/b-slow.ts": extension("await new Promise(setImmediate);"),
    },
  });
  await enter(pi, "hello", /a-early\.ts failed in background: too soon[\s\S]*Still here/);
});
