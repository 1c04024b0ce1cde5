import { existsSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { registry } from "../support/registry.ts";
import { sandbox } from "../support/sandbox.ts";

const EXTENSION = `
import { writeFileSync } from "node:fs";
import { type ExtensionAPI, ExtensionContext, createMcpServerFarm, defineTool, RpcClient } from "@earendil-works/pi-coding-agent";
import { NAMES } from "./names.js";
// fetch("https://example.com") and pi.registerCommand("in-a-comment")
writeFileSync(process.env.HOME + "/ran", "");
const lookup = defineTool({ name: NAMES.tool, parameters: {}, execute: async (_id: string, ctx: ExtensionContext) => ctx });
export default function (pi: ExtensionAPI) {
  pi.registerTool(lookup);
  pi.registerCommand(\`greet\`, { handler: () => pi.exec("ls", []) });
  for (const name of ["a", "b"]) pi.registerCommand(name, { handler: createMcpServerFarm });
  pi.on("tool_call", () => /x/.exec("x"));
  pi.on("session_switch", () => pi.registerMcpServer("x", {}));
  process.on("exit", () => new RpcClient());
}`;

test("describes a release without installing or running it", async () => {
  const npm = await registry();
  const manifest = {
    name: "@acme/kit",
    description: "A kit",
    license: "MIT",
    dependencies: { left: "^1.0.0" },
    scripts: { postinstall: "touch ~/ran", test: "x" },
    pi: { extensions: ["src/main.ts"], skills: ["skills"] },
    _npmUser: { name: "ann" },
  };
  const files = {
    "src/main.ts": EXTENSION,
    "src/names.ts": 'export const NAMES = { tool: "lookup" } as const;',
    "skills/review/SKILL.md": `---\nname: review\ndescription: Reviews code\n---\n${"word ".repeat(800)}`,
  };
  npm.publish({ ...manifest, version: "1.9.0" }, files);
  npm.publish({ ...manifest, version: "1.10.0", deprecated: "use other" }, files, {
    time: new Date(Date.now() - 3 * 86_400_000),
  });
  const box = sandbox(npm.env);

  const profile = JSON.parse((await box.ok(["info", "@acme/kit", "--json"])).stdout);
  expect(profile).toMatchObject({
    source: "npm:@acme/kit",
    version: "1.10.0",
    publisher: "ann",
    kinds: ["extensions", "skills"],
    size: { files: 4 },
  });
  expect(profile.installScripts).toEqual({ postinstall: "touch ~/ran" });
  expect(profile.skillTokens.full).toBeGreaterThan(1000);
  expect(profile.reading).toEqual({
    tools: ["lookup"],
    commands: ["greet", "(named at run time)"],
    flags: [],
    providers: [],
    events: ["tool_call"],
    uses: { processes: ["pi.exec"], network: [], files: ["fs"], environment: ["process.env"], generatedCode: [] },
    unsupported: [
      "RpcClient (pi-coding-agent)",
      "createMcpServerFarm (pi-coding-agent)",
      "pi.registerMcpServer",
      "the session_switch event",
    ],
    filesRead: 2,
    unread: [],
  });

  const { stdout } = await box.ok(["info", "npm:@acme/kit"]);
  for (const fact of [
    "Deprecated: use other",
    "3 days ago",
    "1.10.0, 1.9.0",
    "left@^1.0.0",
    "review  Reviews code",
    "not a guarantee",
  ]) {
    expect(stdout).toContain(fact);
  }
  expect(
    ["ran", ".pi/agent/settings.json", ".pi/agent/pi-lock.json"].filter((path) => existsSync(`${box.home}/${path}`)),
  ).toEqual([]);
  expect(npm.requests.filter(({ path }) => path.includes("left"))).toEqual([]);
});

test("reads CommonJS and a lone file, and names what it could not read", async () => {
  const box = sandbox();
  box.writeProject({
    "one.js":
      'const cp = require("child_process"); module.exports = (pi) => { pi.registerFlag("loud", {}); eval(globalThis.fetch("x")) }',
    "kit/extensions/broken.ts": "export default function ( {",
  });
  const { reading } = JSON.parse((await box.ok(["info", "./one.js", "--json"])).stdout);
  expect(reading).toMatchObject({
    flags: ["loud"],
    uses: { processes: ["child_process"], network: ["fetch"], generatedCode: ["eval"] },
  });
  expect((await box.ok(["info", "./kit"])).stdout).toMatch(/not readable +extensions\/broken.ts/);
});

test("follows no link or import out of the package", async () => {
  const box = sandbox();
  box.writeProject({
    "secret.js": 'pi.registerCommand("private-name")',
    "kit/extensions/main.js": 'import "../../secret.js"; export default () => {}',
  });
  symlinkSync(`${box.project}/secret.js`, `${box.project}/kit/README.md`);
  expect((await box.ok(["info", "./kit", "--json"])).stdout).not.toContain("private-name");
});

test("an unknown package, version or path is an error with a next step", async () => {
  const npm = await registry();
  npm.publish({ name: "kit", version: "1.0.0" });
  for (const source of ["npm:nope", "npm:kit@2", "./nope"]) {
    expect(await sandbox(npm.env).run(["info", source])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("hint:"),
    });
  }
});

test("a plugin is described by its own manifest, and a skill kept from the model costs nothing", async () => {
  const box = sandbox();
  box.writeProject({
    "kit/.claude-plugin/plugin.json": { name: "helper", version: "2.0.0", description: "Helps", license: "MIT" },
    "kit/skills/go/SKILL.md": "---\ndescription: Goes\ndisable-model-invocation: true\n---\nGo",
  });
  expect(JSON.parse((await box.ok(["info", "./kit", "--json"])).stdout)).toMatchObject({
    name: "helper",
    version: "2.0.0",
    description: "Helps",
    license: "MIT",
    skillTokens: { listed: 0 },
  });
});
