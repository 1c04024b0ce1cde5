import { spawn } from "node:child_process";
import { errorCode, PierError } from "../../base/errors.ts";

export interface NpmRun {
  /** The `npmCommand` setting, such as `["mise", "exec", "--", "npm"]`. */
  command?: string[];
  cwd: string;
}

/** Runs the user's own npm on this terminal, so that its login, one-time password and trusted publishing all work. */
export function runNpm(
  args: string[],
  { command, cwd }: NpmRun,
  stdout: "inherit" | "ignore" = "inherit",
): Promise<number> {
  const [program = "npm", ...leading] = command ?? [];
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...leading, ...args], { cwd, stdio: ["inherit", stdout, "inherit"] });
    child.once("close", (code) => resolve(code ?? 1));
    child.once("error", (cause) => {
      const hint = 'install npm, or name it in the "npmCommand" setting';
      reject(
        errorCode(cause) === "ENOENT"
          ? new PierError("NPM_NOT_FOUND", `${program} is not installed`, { hint, cause })
          : cause,
      );
    });
  });
}
