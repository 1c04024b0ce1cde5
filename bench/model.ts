import assert from "node:assert/strict";
import {
  type ScriptedModel,
  type ScriptedResponder,
  type ScriptedToolCall,
  startScriptedModel,
} from "../src/sdk/testing/scripted-server.ts";
import type { Machine } from "./machine.ts";
import type { Sampler } from "./row.ts";

export const ANSWER = "The scripted answer.";

export function callsThenAnswers(times: number, call: ScriptedToolCall): ScriptedResponder {
  return ({ index }) => (index < times ? { toolCalls: [call] } : ANSWER);
}

/** Makes a scripted model the machine's default, with a context so large that nothing is compacted. */
export async function connectModel(box: Machine, respond: ScriptedResponder = () => ANSWER): Promise<ScriptedModel> {
  const model = await startScriptedModel(respond, { models: [{ id: "scripted", contextWindow: 100_000_000 }] });
  box.writeAgent({ "models.json": model.modelsJson });
  box.env.PI_OFFLINE = "1";
  return model;
}

/** Times `pi -p`. A run counts only if it printed the answer and offered the model every tool in `tools`. */
export async function printSampler(
  box: Machine,
  { args = [], tools = [], respond }: { args?: string[]; tools?: string[]; respond?: ScriptedResponder } = {},
): Promise<Sampler> {
  const model = await connectModel(box, respond);
  return async () => {
    const { ms, stdout } = await box.run(["--model", model.model, ...args, "-p", "Hello"]);
    assert.equal(stdout.trim(), ANSWER);
    const [first] = model.requests.splice(0);
    for (const tool of tools) assert.ok(first?.tools.includes(tool), `${box.host.name} did not offer ${tool}`);
    return ms;
  };
}
