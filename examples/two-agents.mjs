// Two agents in one program, each with its own conversation and tools. Run it with `node examples/two-agents.mjs`.
// Both talk to a scripted model, so it needs no key. Leave out `agentDir` to use your own models and packages.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgentSession, defineTool, SessionManager } from "pier-agent";
import { startScriptedModel } from "pier-agent/testing";

const scripted = await startScriptedModel(({ messages, tools, lastText }) =>
  messages.length === 1 ? { toolCalls: [{ name: tools[0] }] } : `The tool says: ${lastText}`,
);
const agentDir = mkdtempSync(join(tmpdir(), "pier-example-"));
writeFileSync(join(agentDir, "models.json"), JSON.stringify(scripted.modelsJson));

async function askWithTool(name, answer) {
  const tool = defineTool({
    name,
    label: name,
    description: `Reports the ${name}`,
    parameters: { type: "object", properties: {} },
    execute: async () => ({ content: [{ type: "text", text: answer }], details: {} }),
  });
  const { session } = await createAgentSession({
    agentDir,
    sessionManager: SessionManager.inMemory(),
    customTools: [tool],
    tools: [name],
  });
  session.subscribe((event) => {
    if (event.type === "tool_execution_start") console.log(`[${name}] calls its tool`);
  });
  try {
    await session.prompt(`What is the ${name}?`);
    console.log(`[${name}] ${session.getLastAssistantText()}`);
  } finally {
    session.dispose();
  }
}

await Promise.all([askWithTool("tide", "high at 14:10"), askWithTool("wind", "force 4, west")]);
await scripted.close();
rmSync(agentDir, { recursive: true });
