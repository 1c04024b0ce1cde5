import { exec } from "node:child_process";
import { PierError } from "../../base/errors.ts";

type Variables = Record<string, string> | undefined;

const COMMAND_TIMEOUT_MS = 10_000;
const REFERENCE = /\$(?:([$!])|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

export function isCommandValue(value: string): boolean {
  return value.startsWith("!");
}

export function variablesIn(value: string): string[] {
  if (isCommandValue(value)) return [];
  return [...value.matchAll(REFERENCE)].flatMap(([, , bare, braced]) => bare ?? braced ?? []);
}

function lookUp(name: string, variables: Variables): string | undefined {
  const value = variables?.[name] || process.env[name];
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function findUnsetVariable(value: string, variables?: Variables): string | undefined {
  return variablesIn(value).find((name) => !lookUp(name, variables));
}

/** The error quotes neither the command nor its output, since either may hold the secret. */
function runCommand(command: string, subject: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = exec(command, { timeout: COMMAND_TIMEOUT_MS, windowsHide: true }, (error, stdout) => {
      if (!error && stdout.trim()) return resolve(stdout.trim());
      const failure = error?.killed ? `took more than ${COMMAND_TIMEOUT_MS / 1000} s` : `exited with ${error?.code}`;
      const message = `the command for ${subject} ${error ? failure : "printed nothing"}`;
      reject(new PierError("KEY_COMMAND_FAILED", message, { hint: "run it in a shell to see why" }));
    });
    child.stdin?.end();
  });
}

/** A key or header from its literal, `$VARIABLE` or `!command` form. `subject` names it in an error. */
export async function resolveConfigValue(value: string, subject: string, variables?: Variables): Promise<string> {
  if (isCommandValue(value)) return runCommand(value.slice(1), subject);
  const unset = findUnsetVariable(value, variables);
  if (unset) {
    throw new PierError("VARIABLE_NOT_SET", `${subject} needs the environment variable ${unset}`, {
      hint: "set it, or write $$ for a dollar sign that is part of the value",
    });
  }
  return value.replace(REFERENCE, (_, escaped, bare, braced) => escaped ?? lookUp(bare ?? braced, variables));
}

export async function resolveHeaders(
  headers: Record<string, string> | undefined,
  provider: string,
  variables?: Variables,
): Promise<Record<string, string>> {
  const resolved = Object.entries(headers ?? {}).map(async ([name, value]) => [
    name,
    await resolveConfigValue(value, `the ${name} header of ${provider}`, variables),
  ]);
  return Object.fromEntries(await Promise.all(resolved));
}
