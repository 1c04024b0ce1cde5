/* A tour of Pier in a scratch folder. The model is a script served on loopback, so it needs no key and no network. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createScratch, writeFiles } from "../src/sdk/testing/scratch.ts";
import { type ScriptedResponder, startScriptedModel } from "../src/sdk/testing/scripted-server.ts";
import { distDir } from "./build/places.ts";

const countWords: ScriptedResponder = ({ messages, lastText }) =>
  messages.at(-1)?.role === "tool"
    ? { text: `(scripted) The words_count tool says: ${lastText}.`, usage: { input: 60, cacheRead: 900, output: 14 } }
    : { toolCalls: [{ name: "words_count", arguments: { text: lastText } }], usage: { input: 900, output: 30 } };

const scratch = createScratch();
const model = await startScriptedModel(countWords);

async function pi(explanation: string, ...args: string[]): Promise<void> {
  console.log(`\n# ${explanation}\n$ pi ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  const input = args.includes("-p") ? "ignore" : "inherit";
  const child = spawn(process.execPath, [join(distDir, "pi.cjs"), ...args], { cwd: scratch.cwd, stdio: [input, 1, 1] });
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`pi ${args.join(" ")} exited with ${code}`);
}

try {
  writeFiles(scratch.cwd, {});
  writeFiles(scratch.agentDir, { "models.json": model.modelsJson });
  console.log(`The model in this demo is scripted (${model.url}). Your own ~/.pi is not touched.`);
  const scripted = ["--model", model.model];
  await pi("Create a package with a tool that counts words.", "new", "extension", "words");
  await pi(
    "Install it, with two packages that ship with Pier.",
    "install",
    "./words",
    "builtin:api-inspector",
    "builtin:system-prompt",
  );
  await pi("See what is installed.", "list");
  await pi("Show the system prompt, and where each part came from.", ...scripted, "-p", "/system-prompt");
  await pi(
    "Run a turn that uses the tool, and inspect its last model call.",
    ...scripted,
    "-p",
    "How many words is this?",
    "/api-inspector",
  );
  if (process.argv.includes("--terminal"))
    await pi("Type anything, then try Alt+I and /system-prompt. Ctrl+D leaves.", ...scripted);
  else console.log("\nTo try the same in the terminal UI: npm run demo -- --terminal");
} finally {
  await model.close();
  scratch.remove();
}
