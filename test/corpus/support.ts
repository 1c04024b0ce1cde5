import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Script } from "../../src/sdk/testing/scripted-server.ts";
import { sandboxWithModel } from "../support/model.ts";
import { CORPUS_AGENT_DIR, sourceOf } from "./downloads.ts";
import packages from "./packages.json" with { type: "json" };

/** An offline machine that has these packages of the corpus, and a scripted model as its default. */
export async function machineWith(names: string[], script: Script = []) {
  const { box, model } = await sandboxWithModel(script);
  box.env.PI_OFFLINE = "1";
  // After a new build, the first load compiles each package, several at once.
  box.env.PI_EXTENSION_TIMEOUT_MS = "120000";
  const [defaultProvider, defaultModel] = model.model.split("/");
  box.writeAgent({
    "settings.json": {
      defaultProvider,
      defaultModel,
      packages: packages.filter(({ name }) => names.includes(name)).map(sourceOf),
    },
    "pi-lock.json": readFileSync(join(CORPUS_AGENT_DIR, "pi-lock.json")),
  });
  symlinkSync(join(CORPUS_AGENT_DIR, "pier"), join(box.agentDir, "pier"));
  return { box, model };
}

export const call = (name: string, args: object) => ({ toolCalls: [{ name, arguments: args }] });

/** A reply that repeats the last message, so that a tool's result reaches stdout. */
export const echo = (request) => request.lastText;
