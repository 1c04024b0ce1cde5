import { expect, test } from "vitest";
import { choose, colorOf, command, enter, extension, startPi } from "./support.ts";

const withCommand = (body: string, imports = "") =>
  startPi({ agent: { "extensions/try.ts": command("try", body, imports) } });
const LINES = "const lines = (...text) => ({ render: () => text, invalidate() {} });";

test("dialogs give their answers, and nothing when they are cancelled, aborted or run out of time", async () => {
  const { pi } = await withCommand(`
    const answers = [
      await ctx.ui.select("Pick one", ["red", "\\x1b[32mgreen\\x1b[0m\\x1b[2J"]),
      await ctx.ui.confirm("Go on?", "Think well"),
      await ctx.ui.input("Your name"),
      await ctx.ui.editor("Notes", "first"),
      await ctx.ui.input("Cancel me"),
      await ctx.ui.confirm("Too slow", "", { timeout: 20 }),
      await ctx.ui.select("Withdrawn", ["a"], { signal: AbortSignal.timeout(20) }),
    ];
    ctx.ui.notify(JSON.stringify(answers));`);
  pi.submit("/try");
  await choose(pi, "green");
  await pi.waitFor("Think well");
  await choose(pi, "No");
  await pi.waitFor("Your name");
  pi.type("Ada\r");
  await pi.waitFor("Notes");
  pi.press("shift+enter");
  pi.type("second\r");
  await pi.waitFor("Cancel me");
  pi.press("escape");
  await pi.waitFor(String.raw`["\u001b[32mgreen\u001b[0m\u001b[2J",false,"Ada","first\nsecond",null,false,null]`);
});

test("a question that is longer than the screen can be read to its end, with its choices in view", async () => {
  const { pi } = await withCommand(`
    const script = Array.from({ length: 50 }, (_, index) => "step " + index).join("\\n");
    ctx.ui.notify("allowed: " + (await ctx.ui.confirm("Run this?", script)));`);
  await enter(pi, "/try", /Run this\?[\s\S]*step 0[\s\S]*→ Yes/);
  pi.press("pageDown");
  await pi.waitFor("step 49");
  await choose(pi, "No");
  await pi.waitFor("allowed: false");
});

test("a question hides nothing of a command that it quotes", async () => {
  const quoted = JSON.stringify("echo \x1b]0; second part\x07 \x1b[1;8mthird part \x1b[38;5;8mgrey");
  const { pi } = await withCommand(`await ctx.ui.confirm("Run this?", ${quoted});`);
  expect(await enter(pi, "/try", "Run this?")).toContain("echo ␛]0; second part ␛[1;8mthird part grey");
});

test("two questions at once are both answered, and the text being typed survives them", async () => {
  const { pi } = await withCommand(`
    ctx.ui.setEditorText("half a thought");
    ctx.ui.notify((await Promise.all([ctx.ui.input("First"), ctx.ui.input("Second")])).join("+"));`);
  await enter(pi, "/try", "Second");
  pi.type("b\r");
  await pi.waitFor("First");
  pi.type("a\r");
  await pi.waitFor(/a\+b[\s\S]*─\n half a thought\n─/);
});

test("header, widgets, status and footer take their places, and give them back", async () => {
  const { pi } = await withCommand(`${LINES}
    const on = args === "on" || undefined;
    ctx.ui.setHeader(on && (() => lines("my header")));
    ctx.ui.setWidget("a", on && ["above"]);
    ctx.ui.setWidget("b", on && (() => lines("below")), { placement: "belowEditor" });
    ctx.ui.setStatus("s", "my status");
    ctx.ui.setFooter(on && ((tui, theme, data) => ({ ...lines("footer with " + data.getExtensionStatuses().get("s")), dispose: () => ctx.ui.notify("disposed") })));
    ctx.ui.setTitle("my title");`);
  const title = new Promise((resolve) => pi.emulator.onTitleChange((text) => text === "my title" && resolve(text)));
  const screen = await enter(pi, "/try on", /^my header[\s\S]* above\n─+\n\n─+\nbelow\nfooter with my status/);
  expect(screen).not.toMatch(/Pier|% of/);
  expect(await title).toBe("my title");
  expect(await enter(pi, "/try off", /Pier[\s\S]*disposed[\s\S]*% of.*\n my status/)).not.toMatch(/above|below/);
});

test.each([false, true])("a custom component has the keyboard until it is done (overlay: %s)", async (overlay) => {
  const { pi } = await withCommand(`
    let typed = "";
    const result = await ctx.ui.custom((tui, theme, keys, done) => ({
      render: () => Array.from({ length: tui.terminal.rows }, (_, row) => "row " + row + " [" + typed + "]"),
      handleInput: (data) => (keys.matches(data, "tui.select.cancel") ? done(typed) : (typed += data)),
      invalidate() {},
    }), { overlay: ${overlay} });
    ctx.ui.notify("result " + result);`);
  await enter(pi, "/try", /row 0 \[\][\s\S]*row 39 \[\]/);
  pi.type("ab");
  await pi.waitFor("row 0 [ab]");
  pi.press("escape");
  await pi.waitFor("result ab");
  pi.type("back");
  await pi.waitFor(/─\n back\n─/);
});

test("a custom editor keeps the application's keys, and sees Escape first", async () => {
  const { pi, model } = await startPi({
    replies: [{ text: "Talking", hold: true }],
    agent: {
      "extensions/shout.ts": extension(
        `class Shout extends CustomEditor {
          escapes = 0;
          handleInput(data) {
            if (matchesKey(data, "escape") && this.escapes++ === 0) return;
            super.handleInput(/^[a-z]$/.test(data) ? data.toUpperCase() : data);
          }
          render(width) { return [...super.render(width), "escapes: " + this.escapes]; }
        }
        pi.on("session_start", (_, ctx) => ctx.ui.setEditorComponent((...args) => new Shout(...args)));`,
        'import { CustomEditor } from "@earendil-works/pi-coding-agent";\nimport { matchesKey } from "@earendil-works/pi-tui";',
      ),
    },
  });
  await pi.waitFor("escapes: 0");
  pi.type("hey\r");
  await pi.waitFor("Talking");
  expect(model.requests[0]?.lastText).toBe("HEY");
  pi.press("escape");
  expect(await pi.waitFor("escapes: 1")).toContain("Working");
  pi.press("escape");
  await pi.waitFor("Aborted");
  pi.type("/");
  await pi.waitFor("Choose the model");
});

test("shortcuts, input listeners and completion wrappers work, but cannot take Ctrl+C", async () => {
  const { pi } = await startPi({
    terminal: { columns: 140 },
    agent: {
      "extensions/keys.ts": extension(`
        pi.registerShortcut("ctrl+r", { handler: (ctx) => ctx.ui.pasteToEditor("<" + ctx.ui.getEditorText() + ">") });
        pi.registerShortcut("ctrl+c", { handler: () => {} });
        pi.on("session_start", (_, ctx) => {
          ctx.ui.onTerminalInput((data) => (data === "x" ? { data: "y" } : undefined));
          ctx.ui.addAutocompleteProvider((inner) => ({
            ...inner,
            triggerCharacters: ["#"],
            getSuggestions: async (lines, ...rest) =>
              lines[0] === "#" ? { prefix: "#", items: [{ value: "#12", label: "ticket twelve" }] } : inner.getSuggestions(lines, ...rest),
          }));
        });`),
    },
  });
  await pi.waitFor(/the shortcut ctrl\+c of .*keys\.ts is ignored/);
  pi.type("ax");
  pi.press("ctrl+r");
  await pi.waitFor("ay<ay>");
  pi.press("ctrl+c");
  pi.type("#");
  await pi.waitFor("ticket twelve");
});

test("renderers draw tools, messages and entries, live and after a resume", async () => {
  const { pi } = await startPi({
    replies: [{ toolCalls: [{ name: "wave", arguments: { at: "Ada" } }] }, { text: "Waved", hold: true }],
    agent: {
      "extensions/draw.ts": extension(`${LINES}
        pi.registerTool({
          name: "wave", label: "Wave", description: "Waves", parameters: { type: "object", properties: { at: { type: "string" } } },
          async execute(id, args, signal, update, ctx) {
            ctx.ui.setWorkingMessage("Waving hard");
            pi.appendEntry("tally", { count: 3 });
            pi.sendMessage({ customType: "aside", content: "psst", display: true });
            return { content: [], details: { times: 2 } };
          },
          renderCall: (args) => lines("call to " + args.at),
          renderResult: ({ details }, { expanded }) => lines("waved " + details.times + (expanded ? " in full" : "")),
        });
        pi.registerEntryRenderer("tally", ({ data }) => lines("tally " + data.count));
        pi.registerMessageRenderer("aside", ({ content }) => lines("whisper " + content));`),
    },
  });
  const drawn = /call to Ada\n waved 2[\s\S]*tally 3[\s\S]*whisper psst[\s\S]*Waved/;
  pi.submit("wave");
  expect(await pi.waitFor(drawn)).toContain("Waving hard");
  pi.press("escape");
  await pi.waitFor("Aborted");
  expect(await enter(pi, "/clone", "Cloned")).toMatch(drawn);
  pi.press("ctrl+o");
  await pi.waitFor("waved 2 in full");
});

test.each(["fullscreen", "regular"])(
  "faulty components, late errors and logs do not take the %s screen down",
  async (mode) => {
    const body = `
    ctx.ui.setWidget("wide", () => ({ render: () => ["w".repeat(500)] }));
    ctx.ui.setWidget("broken", () => ({ render() { throw new Error("cannot draw"); } }));
    console.log("logged %d", 42);
    setTimeout(() => { throw new Error("late trouble"); });
    await ctx.ui.custom(() => ({ render() { throw new Error("nor can I"); } }));`;
    const { pi } = await startPi({
      args: ["--tui-mode", mode],
      replies: ["Still here"],
      agent: { "extensions/try.ts": command("try", body) },
    });
    await enter(pi, "/try", "failed in command: nor can I");
    const screen = await enter(pi, "hello", "Still here");
    for (const text of ["logged 42", "try.ts failed in background: late trouble", "cannot draw", "w".repeat(90)]) {
      expect(screen).toContain(text);
    }
  },
);

test("an extension can hand the terminal to another program, whose Ctrl+C is its own", async () => {
  const { pi } = await withCommand(
    `const status = await ctx.ui.custom((tui, theme, keys, done) => {
      tui.stop();
      const { signal } = spawnSync("sh", ["-c", 'printf "name? "; read name; echo "hello $name"; exec sleep 100'], { stdio: "inherit" });
      tui.start();
      tui.requestRender(true);
      done(signal);
      return { render: () => [], invalidate() {} };
    });
    ctx.ui.notify("ended by " + status);`,
    'import { spawnSync } from "node:child_process";',
  );
  await enter(pi, "/try", "name?");
  pi.type("Ada\r");
  await pi.waitFor("hello Ada");
  pi.press("ctrl+c");
  await pi.waitFor("ended by SIGINT");
  await enter(pi, "/name alive", "Name: alive");
});

test("an extension switches the theme", async () => {
  const { pi } = await withCommand(
    "ctx.ui.notify(JSON.stringify([ctx.ui.setTheme(args).success, ctx.ui.theme.name]));",
  );
  const dark = colorOf(pi, "Pier");
  await enter(pi, "/try light", '[true,"light"]');
  expect(colorOf(pi, "Pier")).not.toBe(dark);
  await enter(pi, "/try missing", '[false,"light"]');
});
