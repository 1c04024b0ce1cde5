import { expect, test } from "vitest";
import { bash, guarded, read, write } from "./support.ts";

const full = (limits = "") => `mode: full\nlimits: { ${limits} }`;

test("a looping model is stopped by default, hands over, and resumes with -c", async () => {
  const script = ({ index, lastText }) =>
    lastText === "go on" ? "finished" : { toolCalls: [index === 0 ? write("result") : read("missing")] };
  const { box, model } = await guarded("", script);
  const { code, stderr } = await box.run(["-p", "do the task"]);
  expect(code).toBe(3);
  expect(model.requests).toHaveLength(7);
  expect(stderr).toMatch(
    /repeating[\s\S]*Done:\n- write result[\s\S]*Open questions:[\s\S]*read missing[\s\S]*Options:[\s\S]*pi -c/,
  );
  expect(stderr).toContain(box.read(/hand-over is in (.*)/.exec(stderr)[1]).split("\n")[0]);
  expect((await box.ok(["-c", "-p", "go on"])).stdout).toBe("finished\n");
  expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(/do the task.*The guard stopped this run/);
});

test.each([
  ["a cycle of three calls", (index) => read(`missing-${index % 3}`)],
  ["a call whose output keeps changing", () => bash("echo $$")],
  ["new calls that meet the same error", (index) => bash(`false # ${index}`)],
])("stopped within 30 turns: %s", async (_name, call) => {
  const { box, model } = await guarded(full(), ({ index }) => ({ toolCalls: [call(index)] }));
  expect((await box.run(["-p", "go", "--mode", "json"])).code).toBe(3);
  expect(model.requests.length).toBeLessThan(30);
});

test("editing and testing by turns is progress", async () => {
  const { attempt } = await guarded(full("repeats: 2"));
  expect(await attempt([1, 2, 3, 4, 5].flatMap((n) => [write("code", `${n}`), bash("false")]))).toHaveLength(10);
});

test.each([
  ["turns: 3", "3 turns", 3],
  ["callsPerTool: 2", "2 calls of write", 3],
  ["cost: 2", "cost $2.00", 2],
])("%s", async (limit, reason, requests) => {
  const models = [{ id: "scripted", cost: { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } }];
  const { box, model } = await guarded(
    full(limit),
    ({ index }) => ({ toolCalls: [write(`f${index}`)], usage: { input: 1000, output: 0 } }),
    { models },
  );
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 3, stderr: expect.stringContaining(reason) });
  expect(model.requests).toHaveLength(requests);
});

test("a slow command is ended, and a tool or a reply that never ends stops the run", async () => {
  const { box, model, attempt } = await guarded(full("toolSeconds: 0.3"));
  expect((await attempt([bash("sleep 99")]))[0]).toContain("timed out");
  box.writeAgent({
    "extensions/stuck.ts": `export default (pi) => pi.registerTool({ name: "stuck", description: "d", parameters: { type: "object" }, execute: () => new Promise(() => {}) });`,
  });
  model.queue({ toolCalls: [{ name: "stuck", arguments: {} }] }, { text: "and then", hold: true });
  expect(await box.run(["-p", "go"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("stuck ran for more than"),
  });
  box.writeAgent({ "config/guard.yaml": full("runSeconds: 0.3") });
  expect(await box.run(["-p", "go"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("limit of 0.3 seconds"),
  });
});

test("a summary counts toward the cost", async () => {
  const models = [{ id: "scripted", cost: { input: 0, output: 1000, cacheRead: 0, cacheWrite: 0 } }];
  const filling = { toolCalls: [bash("seq 100")], usage: { input: 127_000, output: 1 } };
  const { box } = await guarded(full("cost: 2"), [filling, { text: "summary", usage: { output: 3000 } }], { models });
  box.writeAgent({ "settings.json": { packages: ["builtin:guard"], compaction: { keepRecentTokens: 10 } } });
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 3, stderr: expect.stringContaining("cost $3.00") });
});
