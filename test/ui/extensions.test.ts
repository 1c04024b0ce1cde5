import { expect, test } from "vitest";
import { builtinTheme } from "../../src/ui/theme/builtin.ts";
import { sandboxWithModel } from "../support/model.ts";

async function runInPrintMode(imports: string, expression: string, agentFiles = {}) {
  const { box } = await sandboxWithModel();
  box.writeAgent(agentFiles);
  box.writeProject({
    "probe.ts": `import { ${imports} } from "@earendil-works/pi-coding-agent";
      import { writeFileSync } from "node:fs";
      export default (pi) => pi.registerCommand("probe", { handler: async (_args, ctx) => writeFileSync("out", ${expression}) });`,
  });
  await box.ok(["-e", "./probe.ts", "-p", "/probe"], { env: { COLORTERM: "truecolor" } });
  return box.read("out");
}

test("without a terminal, ctx.ui.theme is the theme of the settings", async () => {
  const dusk = { name: "dusk", colors: { ...builtinTheme("dark").colors, accent: "#010203" } };
  const files = { "settings.json": { theme: "dusk" }, "themes/dusk.json": dusk };
  const painted = await runInPrintMode(
    "Theme",
    'ctx.ui.theme.fg("accent", String(ctx.ui.theme instanceof Theme))',
    files,
  );
  expect(painted).toBe("\x1b[38;2;1;2;3mtrue\x1b[39m");
});

test("without a terminal, key names follow keybindings.json and code is highlighted", async () => {
  const expression = 'keyText("app.tools.expand") + highlightCode("let a", "ts")';
  const output = await runInPrintMode("keyText, highlightCode", expression, {
    "keybindings.json": { "app.tools.expand": "f2" },
  });
  expect(output).toMatch(/^f2\x1b\[[\d;]+mlet\x1b/);
});

test("a built-in tool's definition has renderers that a wrapper can call", async () => {
  const expression =
    'createReadToolDefinition(ctx.cwd).renderCall({ path: "a.ts" }, ctx.ui.theme, {}).render(40).join()';
  expect(await runInPrintMode("createReadToolDefinition", expression)).toMatch(/read.*a\.ts/);
});
