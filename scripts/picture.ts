import { join } from "node:path";
import type { IBufferCell, Terminal } from "@xterm/headless";
import { chromium } from "playwright-core";
import { html } from "../src/base/web/html.ts";
import { startScriptedModel } from "../src/sdk/testing/scripted-server.ts";
import { createSandbox, PI, ROOT, writeTree } from "../test/support/sandbox.ts";
import { openTerminal } from "../test/support/terminal.ts";

/*
 * Makes docs/images/terminal.png: runs the built command in a pseudo-terminal against the scripted model, and
 * photographs the cells of its screen. Usage: npx tsx scripts/picture.ts <path of Chromium>
 */

const [COLUMNS, ROWS] = [96, 38];
const SOURCE = 'export function slug(title) {\n  return title.toLowerCase().replace(" ", "-");\n}\n';
const TEST = `import assert from "node:assert";
import { slug } from "./src/slug.js";
assert.equal(slug("A Day at the Pier"), "a-day-at-the-pier");
console.log("ok 1 - joins every word");
`;

const usage = (input: number, cacheRead: number, output: number) => ({ input, cacheRead, output });
const REPLIES = [
  {
    thinking: "A string pattern replaces only the first match.",
    toolCalls: [{ name: "edit", arguments: { path: "src/slug.js", edits: [{ oldText: '" "', newText: "/\\s+/g" }] } }],
    usage: usage(2400, 0, 96),
  },
  { toolCalls: [{ name: "bash", arguments: { command: "node test.js" } }], usage: usage(180, 2400, 35) },
  {
    text: "Fixed: `replace` with a string changes **only the first** space. The test passes now.",
    usage: usage(90, 2580, 28),
  },
];

function drawCell(cell: IBufferCell) {
  const hex = (color: number): string => `#${color.toString(16).padStart(6, "0")}`;
  const colors = [
    cell.isFgRGB() ? hex(cell.getFgColor()) : "#d8dee9",
    cell.isBgRGB() ? hex(cell.getBgColor()) : "#14171c",
  ];
  const [color, background] = cell.isInverse() ? colors.reverse() : colors;
  const font = `${cell.isBold() ? "font-weight:bold;" : ""}${cell.isItalic() ? "font-style:italic;" : ""}`;
  return html`<span style="color:${color};background:${background};${font}">${cell.getChars()}</span>`;
}

function drawScreen({ buffer: { active } }: Terminal) {
  const cells = Array.from({ length: ROWS * COLUMNS }, (_, index) =>
    active.getLine(Math.floor(index / COLUMNS))?.getCell(index % COLUMNS),
  );
  const grid = `display:inline-grid;grid-template-columns:repeat(${COLUMNS},9px);grid-auto-rows:18px`;
  const look =
    "padding:12px 14px 16px;border-radius:10px;background:#14171c;font:15px/18px 'DejaVu Sans Mono',monospace";
  return html`<main style="${grid};${look}">${cells.map((cell) => cell && drawCell(cell))}</main>`;
}

const box = createSandbox({ COLORTERM: "truecolor" });
const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const model = await startScriptedModel(REPLIES, { models: [{ id: "demo", reasoning: true, cost }] });
box.writeAgent({
  "models.json": model.modelsJson,
  "settings.json": { packages: ["builtin:api-inspector", "builtin:system-prompt"] },
});
const cwd = writeTree(join(box.home, "blog"), {
  ".git/HEAD": "ref: refs/heads/main\n",
  "AGENTS.md": "Run the tests after a change.",
  "package.json": { type: "module" },
  "src/slug.js": SOURCE,
  "test.js": TEST,
});
const terminal = openTerminal(process.execPath, [PI, "--model", "scripted/demo"], {
  cwd,
  env: box.env,
  columns: COLUMNS,
  rows: ROWS,
});
const browser = await chromium.launch({ executablePath: process.argv[2] });
try {
  await terminal.waitFor("% of");
  terminal.submit("slug() only joins the first two words. Can you fix it?");
  await terminal.waitFor((screen) => screen.includes("passes now") && !screen.includes("Working"));
  terminal.type("Now strip punctuation too");
  await terminal.waitFor("punctuation too");
  const page = await browser.newPage({ deviceScaleFactor: 2 });
  await page.setContent(drawScreen(terminal.emulator).markup);
  await page.locator("main").screenshot({ path: join(ROOT, "docs/images/terminal.png"), omitBackground: true });
} finally {
  await Promise.all([browser.close(), terminal.close(), model.close()]);
  box.dispose();
}
