import { onTestFinished } from "vitest";
import { type Script, type ScriptedModelOptions, startScriptedModel } from "../../src/sdk/testing/scripted-server.ts";
import { sandbox } from "./sandbox.ts";

/** A sandbox whose only model is a scripted one. Both go when the current test ends. */
export async function sandboxWithModel(script: Script = [], options?: ScriptedModelOptions) {
  const box = sandbox();
  const model = await startScriptedModel(script, options);
  onTestFinished(() => model.close());
  box.writeAgent({ "models.json": model.modelsJson });
  return { box, model };
}
