import { onTestFinished } from "vitest";
import type { Script, ScriptedModelOptions } from "../../src/sdk/testing/scripted-server.ts";
import { builtinTheme } from "../../src/ui/theme/builtin.ts";
import { sandboxWithModel } from "../support/model.ts";
import { PI, type Sandbox } from "../support/sandbox.ts";
import { openTerminal, type TerminalOptions, type TestTerminal } from "../support/terminal.ts";

/** The footer's context use, which shows once the agent has loaded. */
export const READY = /% of \d/;
const DEFAULT_MODEL = { defaultProvider: "scripted", defaultModel: "scripted" };

export function openProgram(box: Sandbox, command: string, args: string[], options: Partial<TerminalOptions> = {}) {
  const env = { ...box.env, COLORTERM: "truecolor", ...options.env };
  const terminal = openTerminal(command, args, { cwd: box.project, ...options, env });
  onTestFinished(() => terminal.close());
  return terminal;
}

export function openPi(box: Sandbox, args: string[] = [], options: Partial<TerminalOptions> = {}) {
  return openProgram(box, process.execPath, [PI, ...args], options);
}

export interface Setup extends ScriptedModelOptions {
  replies?: Script;
  settings?: object;
  agent?: Record<string, unknown>;
  project?: Record<string, unknown>;
  args?: string[];
  terminal?: Partial<TerminalOptions>;
}

export async function prepare({ replies = [], settings, agent = {}, project = {}, models }: Setup = {}) {
  const { box, model } = await sandboxWithModel(replies, { models });
  box.writeAgent({ "settings.json": { ...DEFAULT_MODEL, ...settings }, ...agent });
  box.writeProject(project);
  return { box, model, settings: () => box.readJson(`${box.agentDir}/settings.json`) };
}

/** Pier in a terminal, loaded and ready. */
export async function startPi(setup: Setup = {}) {
  const prepared = await prepare(setup);
  const pi = openPi(prepared.box, setup.args, setup.terminal);
  await pi.waitFor(READY);
  return { ...prepared, pi };
}

/** Enters `text`, and waits until the screen shows `expected` with nothing left running. */
export function enter(pi: TestTerminal, text: string, expected: string | RegExp) {
  pi.submit(text);
  return pi.waitFor((screen) => screen.match(asPattern(expected)) !== null && !screen.includes("to stop"));
}

function asPattern(expected: string | RegExp) {
  return typeof expected === "string" ? expected.replace(/[^\w ]/g, "\\$&") : expected;
}

/** The lines between the last two rules. */
const openDialog = (screen: string) => (screen.split(/^─+$/m).at(-2) ?? "").split("\n");
const isCursorRow = (line: string) => line.startsWith(" → ");
const cursorRow = (screen: string) => openDialog(screen).find(isCursorRow);

/** How far down the open list's cursor is from the row that shows `label`. */
function rowsTo(screen: string, label: string) {
  const lines = openDialog(screen);
  const from = lines.findIndex(isCursorRow);
  const to = lines.findIndex((line) => /^ [ →] /.test(line) && line.includes(label));
  return from < 0 || to < 0 ? undefined : to - from;
}

/** The steps are counted from one frame, because a later frame may answer something other than the latest key. */
export async function moveTo(pi: TestTerminal, label: string) {
  const steps = rowsTo(await pi.waitFor((screen) => rowsTo(screen, label) !== undefined), label) ?? 0;
  pi.press(...Array(Math.abs(steps)).fill(steps > 0 ? "down" : "up"));
  return cursorRow(await pi.waitFor((screen) => cursorRow(screen)?.includes(label) === true));
}

/** Presses Enter on a row and waits for its effect, so that the next step does not read the list as it was. */
export async function choose(pi: TestTerminal, label: string) {
  const row = await moveTo(pi, label);
  pi.press("enter");
  await pi.waitFor((screen) => cursorRow(screen) !== row);
}

/** The foreground colour, as 0xRRGGBB, of the first character of `text` on the screen. */
export function colorOf(pi: TestTerminal, text: string) {
  const lines = pi.screen().split("\n");
  const row = lines.findIndex((line) => line.includes(text));
  const buffer = pi.emulator.buffer.active;
  return buffer
    .getLine(buffer.baseY + row)
    ?.getCell(lines[row]?.indexOf(text) ?? 0)
    ?.getFgColor();
}

/** An extension whose factory has `body`. */
export function extension(body: string, imports = "") {
  return `${imports}\nexport default async function (pi: any) {\n${body}\n}\n`;
}

/** An extension with one command, whose handler has `body`. */
export function command(name: string, body: string, imports = "") {
  return extension(
    `pi.registerCommand("${name}", { description: "About ${name}", handler: async (args, ctx) => {\n${body}\n} });`,
    imports,
  );
}

/** A reply that stays open until it is released. */
export function heldReply(text: string) {
  let release = () => {};
  const hold = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { reply: { text, hold }, release };
}

export function themeFile(name: string, accent: string) {
  return { name, colors: { ...builtinTheme("dark").colors, accent } };
}
