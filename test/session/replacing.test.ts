import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";

const range = (length: number) => Array.from({ length }, (_, index) => index);

test("a resume and a fork with dozens of extensions compile nothing again", async () => {
  const { box } = await sandboxWithModel(() => "ok");
  const source = (index: number) => `export default (pi: any) => pi.on("session_start", () => {
    const compiled = Object.keys(require.cache).some((path) => path.includes("oxc-transform"));
    console.error(${index}, compiled ? "compiled" : "reused");
  })`;
  box.writeAgent(Object.fromEntries(range(36).map((index) => [`extensions/e${index}.ts`, source(index)])));
  expect((await box.ok(["-p", "first"])).stderr).toContain("compiled");

  const rpc = startRpc(box, ["-c"]);
  const { sessionFile } = await rpc.call("get_state");
  await rpc.call("clone");
  await rpc.call("switch_session", { sessionPath: sessionFile });
  expect((await rpc.close()).stderr.match(/compiled|reused/g)).toEqual(Array(3 * 36).fill("reused"));
});

test("several sessions with many large skills keep none of their bodies in memory", async () => {
  const { box } = await sandboxWithModel(() => "ok");
  const skill = (index: number) =>
    `---\nname: skill-${index}\ndescription: Does the task numbered ${index}\n---\n${"A step.\n".repeat(100_000)}`;
  box.writeAgent({
    "extensions/heap.ts": `export default (pi) => pi.registerCommand("heap", { handler(_, ctx) {
      gc();
      const { heapUsed, external } = process.memoryUsage();
      ctx.ui.notify(String(heapUsed + external));
    } })`,
  });
  const rpc = startRpc(box, [], { nodeArgs: ["--expose-gc"] });
  const memory = async () => Number((await rpc.prompt("/heap")).find(({ method }) => method === "notify").message);
  await rpc.prompt("hello");
  const before = await memory();

  box.writeAgent(Object.fromEntries(range(50).map((index) => [`skills/skill-${index}/SKILL.md`, skill(index)])));
  for (const _ of range(3)) {
    await rpc.call("new_session");
    await rpc.prompt("hello");
  }
  expect((await rpc.call("get_commands")).commands).toContainEqual(expect.objectContaining({ name: "skill:skill-49" }));
  expect((await memory()) - before).toBeLessThan((50 * skill(0).length) / 4);
});
