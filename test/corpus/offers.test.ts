import { beforeAll, expect, test } from "vitest";
import { startRpc } from "../support/rpc.ts";
import { download } from "./downloads.ts";
import packages from "./packages.json" with { type: "json" };
import { machineWith } from "./support.ts";

const LIST_TOOLS = `export default (pi) => pi.registerCommand("list-tools", {
  handler: (_, ctx) => ctx.ui.notify(JSON.stringify(pi.getAllTools().map((tool) => tool.name))),
})`;

beforeAll(download);

async function expectOffers(expected: typeof packages) {
  const { box } = await machineWith(
    expected.map(({ name }) => name),
    ["hello"],
  );
  box.writeAgent({ "extensions/list-tools.ts": LIST_TOOLS });
  const rpc = startRpc(box);
  const { commands } = await rpc.call("get_commands");
  expect(commands.map(({ name }) => name)).toEqual(expect.arrayContaining(expected.flatMap((item) => item.commands)));
  await rpc.prompt("/list-tools");
  const { message } = await rpc.waitFor((record) => record.method === "notify" && record.message.startsWith('["'));
  expect(JSON.parse(message)).toEqual(expect.arrayContaining(expected.flatMap((item) => item.tools)));
  await rpc.prompt("hi");
  expect(await rpc.call("get_last_assistant_text")).toEqual({ text: "hello" });
  const { code, stderr } = await rpc.close();
  expect(rpc.records.filter(({ type }) => type === "extension_error")).toEqual([]);
  expect(stderr).not.toMatch(/^error/m);
  expect(code).toBe(0);
}

test.each(packages)("$name offers its commands and tools", (item) => expectOffers([item]));

test("all of them load together", () => expectOffers(packages));

test("the themes of @spences10/pi-themes are usable", async () => {
  const { box } = await machineWith(["@spences10/pi-themes"]);
  box.writeAgent({
    "extensions/themes.ts": `export default (pi) => pi.registerCommand("themes", {
      handler: (_, ctx) => console.error(ctx.ui.getTheme("dracula").fg("accent", "painted")),
    })`,
  });
  const { stderr } = await box.ok(["-p", "/themes"]);
  expect(stderr).toMatch(/^\x1b\[38;[\d;]+mpainted/);
});
