import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createRepository } from "../support/git.ts";
import { extensionSource, registry } from "../support/registry.ts";
import { type RunOptions, type Sandbox, sandbox } from "../support/sandbox.ts";

export const FAULTS = ["--require", join(import.meta.dirname, "faults.cjs")];

export const skill = (name: string) => `---\nname: ${name}\ndescription: About ${name}\n---\nBody\n`;

/** Questions to ask about a sandbox's packages. */
export function inspector(box: Sandbox) {
  const readIfPresent = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  const list = async (options?: RunOptions) => JSON.parse((await box.ok(["list", "--json"], options)).stdout);
  return {
    list,
    /** `{ kit: "1.0.0" }` for each healthy package, and its health for any other. */
    async versions(options?: RunOptions) {
      const packages = await list(options);
      return Object.fromEntries(
        packages.map((item: any) => [item.name, item.health === "ok" ? item.version : item.health]),
      );
    },
    settings: (dir = box.agentDir) => box.readJson(join(dir, "settings.json")),
    lock: (dir = box.agentDir) => box.readJson(join(dir, "pi-lock.json")),
    /** The text of both files, to show that a command left them alone. */
    files: (dir = box.agentDir) => ["settings.json", "pi-lock.json"].map((name) => readIfPresent(join(dir, name))),
    /** The extension commands of a running agent, with their descriptions. */
    async commands(args: string[] = [], options?: RunOptions) {
      const input = '{"id":"1","type":"get_commands"}\n';
      const { stdout, stderr } = await box.ok(["--mode", "rpc", "--no-session", ...args], { ...options, input });
      const lines = stdout.trim().split("\n");
      const { data } = lines.map((line) => JSON.parse(line)).find(({ id }) => id === "1");
      return { stderr, ...Object.fromEntries(data.commands.map((item: any) => [item.name, item.description])) };
    },
  };
}

/** A machine, with a registry that holds kit@1.0.0. */
export async function setUp() {
  const npm = await registry();
  npm.publish({ name: "kit", version: "1.0.0" });
  const machine = () => {
    const box = sandbox({ ...npm.env, npm_config_fetch_retry_mintimeout: "1" });
    return { box, projectDir: join(box.project, ".pi"), ...inspector(box) };
  };
  return { npm, machine, ...machine() };
}

/** A repository whose one command, `tool`, is described as `label`. */
export function toolRepository(box: Sandbox, label = "one", files: Record<string, unknown> = {}) {
  const contents = (text: string) => ({ "extensions/tool.ts": extensionSource("tool", text) });
  const manifest = { "package.json": { name: "tool", version: "1.0.0" } };
  const repository = createRepository(join(box.root, "tool"), { ...manifest, ...contents(label), ...files });
  return { ...repository, release: (text: string) => repository.commit(contents(text)) };
}
