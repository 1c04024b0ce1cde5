import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import * as matchers from "../../src/loader/discover/matchers.entry.ts";
import * as yamlFrontmatter from "../../src/loader/parse/yaml-frontmatter.entry.ts";
import { startScriptedModel } from "../../src/sdk/testing/scripted-server.ts";
import { startRpc } from "../support/rpc.ts";
import type { RunOptions, Sandbox } from "../support/sandbox.ts";
import { ROOT } from "../support/sandbox.ts";

/** Lets a test call the parsers from source, where no bundle supplies the chunks that they load on demand. */
export function provideLazyEntries(more = {}) {
  const entries = { matchers, "yaml-frontmatter": yamlFrontmatter, ...more };
  Object.assign(globalThis, { __bundle: { loadEntry: (name) => entries[name] } });
}

export const skill = (name: string, description = `About ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nDo ${name}.\n`;

/** A complete theme, as an object. */
export function theme(name: string) {
  return { ...JSON.parse(readFileSync(`${ROOT}/templates/theme/themes/__name__.json`, "utf8")), name };
}

/** Connects the sandbox to a model that answers "done" to everything. */
export async function connectModel(box: Sandbox) {
  const model = await startScriptedModel(() => "done");
  onTestFinished(() => model.close());
  box.writeAgent({ "models.json": model.modelsJson });
  const print = (words: string[] = ["hello"], options?: RunOptions) =>
    box.run(["--model", model.model, "-p", ...words], options);
  return { model, print };
}

/** Starts the agent and returns its commands but the built-in ones, and all that it reported on the way. */
export async function loaded(box: Sandbox, args: string[] = [], options?: RunOptions) {
  const rpc = startRpc(box, ["--no-session", ...args], options);
  const { commands } = await rpc.call("get_commands");
  const { stderr } = await rpc.close();
  const byName = Object.fromEntries(commands.map((command) => [command.name, command]));
  return {
    names: commands
      .filter(({ sourceInfo }) => sourceInfo.source !== "builtin")
      .map(({ name }) => name)
      .sort(),
    byName,
    stderr,
  };
}
