import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createTestAgent } from "pier-agent/testing";

async function withRules(t, rules, options = {}) {
  const agent = await createTestAgent({
    agentFiles: { "config/guard.yaml": `mode: full\nrules:\n${rules}` },
    ...options,
  });
  t.after(() => agent.close());
  return agent;
}

test("a rule finds its command wherever it stands in a line", async (t) => {
  const agent = await withRules(t, '- { action: deny, tool: bash, pattern: "echo no *", reason: Say yes. }');
  for (const command of [
    "echo no",
    "true && echo  no way",
    "A=1 echo 'no'",
    "x=$(echo no)",
    "true\necho \\\nno",
    "if echo no; then :; fi",
  ]) {
    assert.match((await agent.callTool("bash", { command })).text, /Refused by guard.*Say yes/, command);
  }
  assert.equal((await agent.callTool("bash", { command: "echo nobody 2>&1" })).text, "nobody\n");
});

test("an allowed command cannot carry another along, and the refusal lists the rules", async (t) => {
  const agent = await withRules(
    t,
    '- { action: allow, tool: bash, pattern: "echo *" }\n- { action: deny, tool: bash }',
  );
  assert.equal((await agent.callTool("bash", { command: "echo a; echo b" })).text, "a\nb\n");
  for (const command of ["echo a; pwd", "echo `pwd`", "echo a | cat"]) {
    assert.match(
      (await agent.callTool("bash", { command })).text,
      /in order: allow bash `echo \*`; deny bash/,
      command,
    );
  }
});

test("a path rule holds through a link", async (t) => {
  const agent = await withRules(t, '- { action: deny, tool: read, pattern: "keys/*" }', {
    files: { "keys/a": "private" },
  });
  await agent.callTool("bash", { command: "ln -s keys/a harmless" });
  assert.match((await agent.callTool("read", { path: "harmless" })).text, /^Refused/);
});

test("asking shows the whole command, and follows the answer", async (t) => {
  const agent = await withRules(t, "- { action: ask, tool: bash }");
  agent.answer(false, true);
  assert.match((await agent.callTool("bash", { command: "touch a #\x1b[2K" })).text, /declined/);
  await agent.callTool("bash", { command: "touch b" });
  assert.deepEqual(
    ["a", "b"].map((name) => existsSync(join(agent.cwd, name))),
    [false, true],
  );
  assert.match(JSON.stringify(agent.dialogs[0]), /touch a #\\\\u\{1b\}\[2K/);
});

test("read-only mode runs another extension's tool only if it is read-only or the user allows it", async (t) => {
  const tool = (name, annotations) => ({
    name,
    description: name,
    parameters: { type: "object" },
    annotations,
    execute: async () => ({ content: [{ type: "text", text: "ran" }] }),
  });
  const extensions = [
    (pi) => [tool("look", { readOnlyHint: true }), tool("note"), tool("deploy")].forEach(pi.registerTool),
  ];
  const files = { ".pi/config/guard.yaml": "rules: [{ action: allow, tool: deploy }]" };
  const agent = await withRules(t, "- { action: allow, tool: note }", {
    extensions,
    files,
    flags: { guard: "read-only" },
    ui: false,
  });
  assert.equal((await agent.callTool("look")).text, "ran");
  assert.equal((await agent.callTool("note")).text, "ran");
  assert.match((await agent.callTool("deploy")).text, /nobody is there to ask/);
});

test("a bash that another extension put in the guard's place is not taken for sandboxed", async (t) => {
  const files = {
    "plain.ts": `import { createBashTool } from "@earendil-works/pi-coding-agent"; export default (pi) => pi.registerTool(createBashTool("."));`,
  };
  const other = await createTestAgent({ files });
  t.after(() => other.close());
  const agent = await createTestAgent({ packages: [join(other.cwd, "plain.ts"), process.cwd()], ui: false });
  t.after(() => agent.close());
  assert.match((await agent.callTool("bash", { command: "true" })).text, /has replaced the guard's bash/);
});
