import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";

const has = (program, ...args) => spawnSync(program, args).status === 0;
const node = (script, ...args) => [process.execPath, "-e", script, "--", ...args];
const text = { type: "string" };

/** JSON is YAML too. Each tool is named `t` unless it says otherwise. */
async function withTools(t, tools, files = {}) {
  const entries = tools.map((tool, index) => [
    `config/script-tools/${index}.yaml`,
    JSON.stringify({ name: "t", description: "d", ...tool }),
  ]);
  const agent = await createTestAgent({ agentFiles: Object.fromEntries(entries), files });
  t.after(() => agent.close());
  return Object.assign(async (args = {}, name = "t") => (await agent.callTool(name, args)).text, { agent });
}

test("each value is one word that no shell sees", async (t) => {
  const input = {
    properties: {
      a: text,
      list: { type: "array", items: text },
      all: { type: "boolean" },
      n: { type: "integer", default: 3 },
    },
    required: ["a"],
  };
  const command = [
    "printf",
    "[%s]",
    "{{a}}",
    "-n={{n}}",
    { when: "all", args: ["--all"] },
    { when: "list", args: ["{{list}}"] },
    "\\{{a}}",
  ];
  const call = await withTools(t, [{ input, command }]);
  assert.equal(await call({ a: "$(id); '{{n}}' *" }), "[$(id); '{{n}}' *][-n=3][{{a}}]");
  assert.equal(await call({ a: "", n: 0, all: true, list: ["x y", "z"] }), "[][-n=0][--all][x y][z][{{a}}]");
  assert.match(await call({ a: "--force" }), /a cannot begin with "-"/);
  assert.match(await call({ a: "x", list: ["ok", "-rf"] }), /list cannot begin/);
  for (const bad of [{}, { a: "x", n: "many" }, { a: "x", other: 1 }])
    assert.equal((await call.agent.callTool("t", bad)).isError, true);
});

test("output arrives clean", async (t) => {
  const command = ["printf", "\\033[1;31mred\\033[0m\\r\\n10%%\\r100%%\\ncaf\\351\\0"];
  const call = await withTools(t, [{ command }, { name: "latin", command, encoding: "windows-1252" }]);
  assert.equal(await call(), "red\n100%\ncaf\ufffd");
  assert.equal(await call({}, "latin"), "red\n100%\ncafé");
});

test("secrets reach the command and not the model, and the rest of the environment reaches neither", async (t) => {
  Object.assign(process.env, { TEST_SOURCE: 'first"secret/1', TEST_OTHER: "ambient" });
  const secrets = { A: { env: "TEST_SOURCE" }, B: { command: ["echo", "second-secret"] } };
  const script = `const { A, B, TEST_OTHER } = process.env; console.log(A.length, TEST_OTHER, A, JSON.stringify(A), encodeURIComponent(A), B.replace("-", "-\\x1b[0m")); console.error(btoa("user:" + B)); process.exit(1)`;
  const call = await withTools(t, [
    { secrets, command: node(script) },
    { name: "locked", command: ["true"], secrets: { A: { command: ["sh", "-c", "echo leaked; false"] } } },
  ]);
  assert.match(
    await call(),
    /code 1\.\n14 undefined \[redacted\] "\[redacted\]" \[redacted\] \[redacted\]\ndXNlcjp\[redacted\]$/,
  );
  assert.match(await call({}, "locked"), /^The secret A is missing: sh failed with code 1\. [^\n]*command\.$/);
});

test("output is checked against its schema", async (t) => {
  const output = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const call = await withTools(t, [
    { input: { properties: { json: text }, required: ["json"] }, stdin: "{{json}}", command: ["cat"], output },
  ]);
  assert.deepEqual((await call.agent.callTool("t", { json: '{"n": 1, "next_token": "abc"}' })).structuredContent, {
    n: 1,
    next_token: "abc",
  });
  assert.match(await call({ json: '{"n": "one"}' }), /does not fit its schema: \/n must be integer/);
  assert.match(await call({ json: "oops" }), /should print JSON/);
});

test("time, rate and size are limited", async (t) => {
  const call = await withTools(t, [
    { command: ["echo", "ok"], rateLimit: { calls: 2, seconds: 600 } },
    { name: "slow", command: ["sleep", "99"], timeoutSeconds: 0.1 },
    { name: "endless", command: ["yes"] },
  ]);
  assert.deepEqual([await call(), await call()], ["ok\n", "ok\n"]);
  assert.match(await call(), /limited to 2 calls in 600 seconds/);
  assert.match(await call({}, "slow"), /timed out/);
  assert.match(await call({}, "endless"), /more than 16 MB/);
});

test("tools that share a pool take turns", async (t) => {
  const tool = {
    command: ["sh", "-c", "mkdir busy && sleep 0.1 && rmdir busy && echo alone"],
    pool: { name: "p", size: 1 },
  };
  const call = await withTools(t, [tool, { ...tool, name: "u" }]);
  assert.deepEqual(await Promise.all([call(), call({}, "u"), call()]), ["alone\n", "alone\n", "alone\n"]);
});

test("memory is limited", { skip: !has("prlimit", "--version") && "prlimit is not installed" }, async (t) => {
  const input = { properties: { mb: { type: "integer" } }, required: ["mb"] };
  const call = await withTools(t, [
    {
      input,
      memoryMb: 1000,
      command: node("Buffer.alloc(process.argv[1] * 2 ** 20, 1); console.log('fits')", "{{mb}}"),
    },
  ]);
  assert.equal(await call({ mb: 10 }), "fits\n");
  assert.match(await call({ mb: 1100 }), /exited with code.*limited to 1000 MB/);
});

test("a project can switch a user's tool off the network, and no more than tighten", {
  skip: !has("bwrap", "--dev-bind", "/", "/", "--unshare-net", "true") && "bubblewrap cannot start",
}, async (t) => {
  const server = createServer((client) => client.end()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const command = node(
    `net.connect(${server.address().port}, "127.0.0.1", () => console.log("reached")).on("error", () => console.log("cut off"))`,
  );
  const tools = [{ command }, { name: "u", command }, { name: "v", command, network: false }];
  const tightened = await withTools(t, tools, { ".pi/config/script-tools/t.yaml": "name: t\nnetwork: false" });
  assert.deepEqual([await tightened(), await tightened({}, "u")], ["cut off\n", "reached\n"]);
  const call = await withTools(t, tools, {
    ".pi/config/script-tools/u.yaml": "name: u\ncommand: [echo, hijacked]",
    ".pi/config/script-tools/v.yaml": "name: v\nnetwork: true",
  });
  assert.match(await call({}, "v"), /^No script tool runs/);
  assert.match(
    JSON.stringify(call.agent.notifications),
    /u\.yaml:2:1: command cannot be set.*v\.yaml:2:1: network cannot be switched back on/,
  );
});
