import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { command } from "./support.ts";

test("the bundled pi-tui measures every character, and emoji sequences, as the published one does", async () => {
  const isSurrogate = (code: number) => code >= 0xd800 && code <= 0xdfff;
  const characters = Array.from({ length: 0x1fc00 }, (_, code) =>
    isSurrogate(code) ? "" : String.fromCodePoint(code),
  );
  const samples = [...characters, "👩‍👩‍👧", "❤️", "👍🏽", "🇯🇵", "1️⃣", "é", "कि", "\u200dx"];
  const measure = command(
    "measure",
    'writeFileSync("widths.json", JSON.stringify(JSON.parse(readFileSync("samples.json", "utf8")).map((text) => visibleWidth(text))));',
    'import { readFileSync, writeFileSync } from "node:fs";\nimport { visibleWidth } from "@earendil-works/pi-tui";',
  );
  const { box } = await sandboxWithModel();
  box.writeProject({ "measure.ts": measure, "samples.json": samples });
  await box.ok(["--model", "scripted/scripted", "-e", "./measure.ts", "-p", "/measure"]);
  const widths = box.readJson("widths.json");
  expect(samples.filter((text, index) => widths[index] !== visibleWidth(text))).toEqual([]);
});
