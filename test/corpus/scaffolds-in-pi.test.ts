import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import satisfies from "semver/functions/satisfies.js";
import { expect, test } from "vitest";
import { registry } from "../support/registry.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";
import { downloadPi } from "./downloads.ts";

/** Prints what Pi's own loader finds. */
const LIST_RESOURCES = `
  const { DefaultResourceLoader, getAgentDir } = await import(process.argv[1]);
  const loader = new DefaultResourceLoader({ cwd: process.cwd(), agentDir: getAgentDir() });
  await loader.reload();
  const [{ extensions, errors }, skills, prompts, themes] =
    [loader.getExtensions(), loader.getSkills(), loader.getPrompts(), loader.getThemes()];
  const names = (items) => items.map(({ name }) => name).sort();
  console.log(JSON.stringify({
    tools: extensions.flatMap(({ tools }) => [...tools.keys()]).sort(),
    commands: extensions.flatMap(({ commands }) => [...commands.keys()]).sort(),
    skills: names(skills.skills),
    prompts: names(prompts.prompts),
    themes: names(themes.themes),
    problems: [...errors, ...skills.diagnostics, ...prompts.diagnostics, ...themes.diagnostics],
  }));`;

test("Pi installs each published scaffold and loads all of it", { timeout: 600_000 }, async (context) => {
  context.skip(!satisfies(process.versions.node, ">=22.19"), "Pi needs Node 22.19 or later");
  const pi = downloadPi();
  const npm = await registry();
  const box = sandbox(npm.env);
  writeTree(box.home, { ".npmrc": `//${new URL(npm.url).host}/:_authToken=test\n` });
  const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd: box.project, env: box.env });
  for (const kind of ["extension", "skill", "prompt", "theme", "package"]) {
    await box.ok(["new", kind, `my-${kind}`]);
    await box.ok(["publish", `my-${kind}`]);
    await node(join(pi, "../../.bin/pi"), "install", `npm:my-${kind}`);
  }
  const { stdout } = await node("--input-type=module", "-e", LIST_RESOURCES, join(pi, "dist/index.js"));
  expect(JSON.parse(stdout)).toEqual({
    tools: ["my_extension_count", "my_package_count"],
    commands: ["my-extension", "my-package"],
    skills: ["my-package", "my-skill"],
    prompts: ["my-package-review", "my-prompt"],
    themes: ["my-package", "my-theme"],
    problems: [],
  });
});
