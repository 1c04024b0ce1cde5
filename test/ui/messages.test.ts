import { stripTerminalSequences, Text, visibleWidth } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { highlightCode } from "../../src/ui/highlight/ansi.ts";
import { getLanguageFromPath } from "../../src/ui/highlight/languages.ts";
import { AssistantMessageComponent } from "../../src/ui/messages/assistant.ts";
import { BashExecutionComponent } from "../../src/ui/messages/bash-execution.ts";
import { CustomEntryComponent, CustomMessageComponent } from "../../src/ui/messages/custom.ts";
import { CompactionSummaryMessageComponent } from "../../src/ui/messages/summary.ts";
import { ToolExecutionComponent } from "../../src/ui/messages/tool-execution.ts";
import { UserMessageComponent } from "../../src/ui/messages/user.ts";
import { describeTerminal, setTheme, theme } from "../../src/ui/theme/active.ts";
import { renderDiff } from "../../src/ui/tools/diff.ts";
import { reply, shown, text, tui } from "./support.ts";

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}`).join("\n");

function tool(name: string, args: unknown, result?, renderers?) {
  const component = new ToolExecutionComponent(name, "id", args, {}, renderers, tui, "/");
  if (result) component.updateResult(result);
  return component;
}

beforeEach(() => {
  describeTerminal({ colorMode: "truecolor" });
  setTheme("dark");
});

describe("replies", () => {
  const thoughtful = reply([
    { type: "thinking", thinking: "pondering" },
    { type: "text", text: "# Done\n\n```ts\nconst a = 1;\n```" },
  ]);

  test("show Markdown with highlighted code, and thinking that folds", () => {
    const component = new AssistantMessageComponent(thoughtful);
    expect(component.render(80).join("\n")).toContain(theme.fg("syntaxKeyword", "const"));
    expect(shown(component)).toMatch(/pondering\n\n Done/);
    component.setHideThinkingBlock(true);
    expect(shown(component)).toMatch(/^\n Thinking…\n\n Done/);
  });

  test("keep their lines until the theme changes", () => {
    const component = new AssistantMessageComponent(thoughtful);
    expect(component.render(80)).toBe(component.render(80));
    setTheme("light");
    component.invalidate();
    expect(component.render(80).join("\n")).toContain(theme.fg("syntaxKeyword", "const"));
  });

  test("grow while streaming, and say why they ended early", () => {
    const component = new AssistantMessageComponent();
    expect(component.render(80)).toEqual([]);
    component.updateContent(reply("one"), true);
    expect(shown(component)).toBe("\n one");
    component.updateContent(reply("one two"), true);
    expect(shown(component)).toBe("\n one two");
    component.updateContent(reply("one two", { stopReason: "error", errorMessage: "overloaded" }));
    expect(shown(component)).toContain("Error: overloaded");
  });

  test.each([
    ["unmatched emphasis", "*a "],
    ["endless quotes", "> "],
  ])("of %s are shown as typed", (_what, unit) => {
    expect(shown(new AssistantMessageComponent(reply(`**start** \n\n${unit.repeat(20_000)}`)))).toContain("**start**");
  });

  test("pass through transformers, of which a failing one loses no text", () => {
    const failing = () => {
      throw new Error("boom");
    };
    const transformers = [(markdown, { messageType }) => `${markdown} ${messageType}`, failing];
    const component = new AssistantMessageComponent(reply("hello"), false, undefined, undefined, 1, transformers);
    expect(shown(component)).toMatch(/hello assistant[\s\S]*failed: boom/);
  });
});

describe("tool calls", () => {
  test("a command shows the end of its output until it is expanded", () => {
    const component = tool("bash", { command: "make" }, text(numbered(50)));
    expect(shown(component)).toMatch(/\$ make\n … 50 lines in all {2}ctrl\+o to expand\n line 45\n[\s\S]*line 50/);
    component.setExpanded(true);
    expect(shown(component)).toMatch(/make\n line 1\n[\s\S]*line 50/);
  });

  test("no part of a command can hide inside an escape sequence", () => {
    expect(shown(tool("bash", { command: "echo \x1b]; make clean \x07" }))).toContain("make clean");
  });

  test("one enormous line takes a few rows, and is bounded when expanded too", () => {
    const component = tool("fetch", { url: "x" }, text("a".repeat(20_000_000)));
    expect(component.render(80).length).toBeLessThan(20);
    component.setExpanded(true);
    expect(component.render(80).length).toBeLessThan(4100);
  });

  test("an edit shows its diff with the changed word marked", () => {
    const diff = " 1 start\n-2 listen(80)\n+2 listen(port)";
    const lines = tool("edit", { path: "a.ts" }, { ...text("ok"), details: { diff } })
      .render(80)
      .join("\n");
    expect(lines).toContain(`${theme.getFgAnsi("toolDiffRemoved")}-2 listen(${theme.inverse("80")})`);
    expect(lines).toContain(`${theme.getFgAnsi("toolDiffAdded")}+2 listen(${theme.inverse("port")})`);
  });

  test("the panel's colour tells running, done and failed apart", () => {
    const component = tool("read", { path: "a.ts", offset: 10, limit: 20 });
    expect(shown(component)).toContain("read a.ts:10-29");
    expect(component.render(80)[1]).toContain(theme.getBgAnsi("toolPendingBg"));
    component.updateResult({ ...text("no such file"), isError: true });
    expect(component.render(80)[1]).toContain(theme.getBgAnsi("toolErrorBg"));
  });

  test("an extension's renderers share state and get their last component back", () => {
    const renderers = {
      renderCall: (_args, _theme, { state, lastComponent }) => {
        state.builds = (state.builds ?? 0) + 1;
        return lastComponent ?? new Text(`made at build ${state.builds}`, 0, 0);
      },
      renderResult: (_result, { expanded }, _theme, { state }) => new Text(`${state.builds} ${expanded}`, 0, 0),
    };
    const component = tool("mine", {}, text("x"), renderers);
    shown(component);
    component.setExpanded(true);
    expect(shown(component)).toContain("made at build 1\n 2 true");
  });

  test.each([
    ["when called", () => JSON.parse("{")],
    ["when drawn", () => ({ render: () => JSON.parse("{"), invalidate() {} })],
    ["by returning a string", () => "text"],
  ])("a renderer that fails %s is named, and the result still shows", (_when, renderResult) => {
    expect(shown(tool("mine", {}, text("the result"), { renderResult }))).toMatch(
      /renderResult of mine failed[\s\S]*the result/,
    );
  });

  test("a click reaches a renderer's component", () => {
    const clicks: number[] = [];
    const renderCall = () => ({
      render: () => ["button"],
      invalidate() {},
      handleMouse: ({ y }) => void clicks.push(y),
    });
    const component = tool("mine", {}, undefined, { renderCall });
    const height = component.render(30).length;
    component.handleMouse({ type: "click", button: "left", x: 2, y: 2, width: 30, height } as any);
    expect(clicks).toEqual([0]);
  });

  test("a renderer's lines are cut to the screen", () => {
    const renderCall = () => ({ render: () => ["wide ".repeat(50), "two\nlines"], invalidate() {} });
    const lines = tool("mine", {}, undefined, { renderCall, renderShell: "self" }).render(30);
    expect(lines.map(visibleWidth)).toEqual([0, 30, 3, 5]);
  });
});

test("a shell command shows how it ended", () => {
  const component = new BashExecutionComponent("false", tui, true);
  component.appendOutput("10%\r100%\n");
  expect(shown(component)).toContain("10%\n 100%\n Running…");
  component.setComplete(1, false);
  expect(shown(component)).toContain("exit 1 · not sent to the model");
});

test("an extension's message falls back to its text, and an entry whose renderer declines takes no room", () => {
  const message: any = { role: "custom", customType: "note", content: "remember", display: true };
  expect(shown(new CustomMessageComponent(message, () => undefined))).toContain("note\n remember");
  expect(shown(new CustomMessageComponent(message, () => JSON.parse("{")))).toMatch(/of note failed[\s\S]*remember/);
  expect(new CustomEntryComponent(message, () => undefined).render(80)).toEqual([]);
});

test("a summary is one line until it is expanded", () => {
  const component = new CompactionSummaryMessageComponent({ summary: "all of it", tokensBefore: 6512 } as any);
  expect(shown(component)).toContain("Compacted from 6.5k tokens");
  expect(shown(component)).not.toContain("all of it");
  component.setExpanded(true);
  expect(shown(component)).toContain("all of it");
});

test("languages are told from a file's name", () => {
  expect(["a/b.TSX", "Dockerfile", "x.unknown"].map(getLanguageFromPath)).toEqual([
    "typescript",
    "dockerfile",
    undefined,
  ]);
});

describe("for any text", () => {
  const pieces = [
    "\x1b[2J",
    "\x1b]52;c;eA==\x07",
    "\x1b",
    "\x9b",
    "\r",
    "\n",
    "\t",
    "\b",
    "\u202e",
    "漢字",
    "👩‍🚀",
    "&#27;[2J",
    "```js\n",
    "<b>",
    "&amp;",
    '"',
    "-1 a",
    "+1 b",
    "| a |\n|-|\n",
    "/*",
    "word ",
  ];
  const anyText = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((parts) => parts.join(""));
  const settings = { seed: 7, numRuns: 100 };

  test("components emit nothing but colours, and stay within the screen", () => {
    const property = fc.property(anyText, fc.integer({ min: 12, max: 90 }), (value, width) => {
      const components = [
        new UserMessageComponent(value),
        new AssistantMessageComponent(reply(value, { stopReason: "error", errorMessage: value })),
        new CustomMessageComponent({ customType: value, content: value } as any),
        new BashExecutionComponent(value, tui),
        ...["bash", "read", "write", "edit", "grep", value].map((name) =>
          tool(
            name,
            { command: value, path: `${value}.js`, content: value, pattern: value },
            { ...text(value), details: { diff: value } },
          ),
        ),
      ];
      for (const line of components.flatMap((component) => component.render(width))) {
        expect(line.replace(/\x1b\[[\d;]*m/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
        expect(visibleWidth(line)).toBeLessThanOrEqual(width);
      }
    });
    fc.assert(property, settings);
  });

  test("highlighting and diffs change no character", () => {
    const printable = anyText.map((value) => value.replace(/(?!\n)[\p{Cc}\u202e]/gu, ""));
    const property = fc.property(printable, fc.constantFrom("js", "html", "nope"), (value, language) => {
      expect(stripTerminalSequences(highlightCode(value, language).join("\n"))).toBe(value);
      expect(stripTerminalSequences(renderDiff(value))).toBe(value);
    });
    fc.assert(property, settings);
  });
});
