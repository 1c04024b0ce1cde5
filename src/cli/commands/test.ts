import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { getPackageDir } from "../../base/paths.ts";
import { plural } from "../../base/quantities.ts";
import { linkEditorTypes } from "../authoring/editor-types.ts";
import { findTests } from "../authoring/find-tests.ts";
import { withExamples } from "../help.ts";
import { print, styled } from "../output.ts";

/** Each file gets a process of its own. Without a file, that process only checks that the package loads. */
function passes(packageDir: string, file: string | undefined, pattern: string | undefined): boolean {
  const nodeOptions = [
    "--test-reporter=spec",
    "--test-force-exit",
    ...(pattern ? [`--test-name-pattern=${pattern}`] : []),
  ];
  const args = [
    ...nodeOptions,
    join(getPackageDir(), "dist", "run-test.cjs"),
    ...(file ? [file, relative(".", file)] : []),
  ];
  return spawnSync(process.execPath, args, { cwd: packageDir, stdio: "inherit" }).status === 0;
}

export function define(command: Command): void {
  withExamples(command, ["pi test", "pi test test/tool.test.ts", 'pi test --grep "asks for"'])
    .argument("[paths...]", "packages or test files; by default the current folder")
    .option("--grep <pattern>", "run only the tests whose name matches this regular expression")
    .action((paths: string[], { grep }: { grep?: string }) => {
      const failed: string[] = [];
      for (const { packageDir, files } of (paths.length > 0 ? paths : ["."]).map(findTests)) {
        linkEditorTypes(packageDir);
        for (const file of files.length > 0 ? files : [undefined]) {
          const name = relative(".", file ?? packageDir) || ".";
          if (!file) print(styled("bold", `${name} has no *.test.ts files, so only loading is tested`));
          if (!passes(packageDir, file, grep)) failed.push(name);
        }
      }
      if (failed.length === 0) return;
      throw new PierError("TESTS_FAILED", `tests failed in ${plural(failed.length, "place")}`, {
        detail: failed.join("\n"),
      });
    });
}
