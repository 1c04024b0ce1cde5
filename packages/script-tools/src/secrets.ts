import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { SecretSource } from "./schema.ts";

/** A keychain may wait for its owner to unlock it. */
const LOOKUP_TIMEOUT_MS = 60_000;

async function lookUp(
  pi: ExtensionAPI,
  name: string,
  { env, command = [] }: SecretSource,
  cwd: string,
  signal?: AbortSignal,
): Promise<string> {
  if (env) {
    const value = process.env[env];
    if (!value) throw new Error(`The secret ${name} is missing: the user must set the environment variable ${env}.`);
    return value;
  }
  const [program = "", ...args] = command;
  const { stdout, code } = await pi.exec(program, args, { cwd, signal, timeout: LOOKUP_TIMEOUT_MS });
  const value = stdout.replace(/\r?\n$/, "");
  // What it printed may be the secret itself, so none of it is passed on.
  if (code !== 0 || !value)
    throw new Error(
      `The secret ${name} is missing: ${program} ${code ? `failed with code ${code}` : "printed nothing"}. The user should try that command.`,
    );
  return value;
}

/** Looked up for each call, since tokens expire. */
export async function resolveSecrets(
  pi: ExtensionAPI,
  sources: Record<string, SecretSource>,
  cwd: string,
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  const secrets: Record<string, string> = {};
  for (const [name, source] of Object.entries(sources)) secrets[name] = await lookUp(pi, name, source, cwd, signal);
  return secrets;
}
