import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { SecretSource } from "./schema.ts";

/** A keychain may wait for its owner to unlock it. */
const LOOKUP_TIMEOUT_MS = 60_000;
const MIN_LINE_LENGTH = 8;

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

/** The characters of base64 that depend on the secret alone, for each place that it can have in a longer text. */
function base64Cores(secret: string): string[] {
  return [0, 1, 2].map((shift) => {
    const bytes = Buffer.concat([Buffer.alloc(shift), Buffer.from(secret)]);
    return bytes.toString("base64").slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/** Hides these secrets only. Guessing at others would damage results, in which a `next_token` is just data. */
export function createRedactor(secrets: string[]): (text: string) => string {
  const spellings = secrets.flatMap((secret) => [
    secret.trim(),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    ...[...secret.split(/\r?\n/), ...base64Cores(secret)].filter((part) => part.length >= MIN_LINE_LENGTH),
  ]);
  const longestFirst = spellings.filter(Boolean).sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, spelling) => rest.replaceAll(spelling, "[redacted]"), text);
}
