import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { resolvePath } from "../../base/paths.ts";
import { FIRST_VERSION } from "../../registry/publish/bare-skill.ts";
import { runNpm } from "../../registry/publish/npm.ts";
import { withRelease } from "../authoring/release.ts";
import { withExamples } from "../help.ts";
import { print } from "../output.ts";

function pack(path: string, options: { out: string; name?: string; dryRun?: boolean }): Promise<void> {
  return withRelease(
    path,
    { name: options.name, defaultVersion: () => FIRST_VERSION },
    async ({ name, version, dir, npm }) => {
      if (options.dryRun) return print("This was a dry run, so no tarball was written.");
      const folder = resolvePath(options.out);
      mkdirSync(folder, { recursive: true });
      const code = await runNpm(
        ["pack", dir, `--pack-destination=${folder}`, "--loglevel=warn", "--no-update-notifier"],
        npm,
        "ignore",
      );
      if (code !== 0)
        throw new PierError("PACK_FAILED", `npm pack exited with ${code}`, { hint: "its own message is above" });
      print(join(folder, `${name.replace(/^@/, "").replace("/", "-")}-${version}.tgz`));
    },
  );
}

export function define(command: Command): void {
  withExamples(command, [
    "pi pack",
    "pi pack ./my-skill --out dist",
    "pi install ./pi-notes-0.1.0.tgz   # try what was packed",
  ])
    .argument("[path]", "a package's folder, or a folder with a SKILL.md", ".")
    .option("-o, --out <dir>", "where to write the tarball", ".")
    .option("--name <name>", "the package name for a bare skill (default: the skill's)")
    .option("--dry-run", "check and show the contents only")
    .action(pack);
}
