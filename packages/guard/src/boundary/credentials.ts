import { homedir } from "node:os";
import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { readText, redactSecrets, statIfPresent } from "pier-agent";

const IN_AGENT_FOLDER = ["auth.json", "models.json", "mcp.json"];
const IN_HOME = [
  ...[".ssh", ".gnupg", ".netrc", ".git-credentials", ".pgpass", ".pypirc", ".docker/config.json", ".kube"],
  ...[".aws", ".azure", ".config/gcloud", ".config/gh", ".claude/.credentials.json", ".codex/auth.json"],
];

export function agentCredentialFiles(): string[] {
  return IN_AGENT_FOLDER.map((name) => join(getAgentDir(), name));
}

export function homeCredentialFiles(): string[] {
  const npmrc = join(homedir(), ".npmrc");
  // Without it npm would turn to another registry, so it is hidden only when it holds a token.
  const holdsToken = statIfPresent(npmrc)?.isFile() && /_(?:auth|password)/.test(readText(npmrc));
  return [...IN_HOME.map((name) => join(homedir(), name)), ...(holdsToken ? [npmrc] : [])];
}

/** Leaves out each variable whose name or value gives it away as a secret, unless it is among `passed`. */
export async function withoutSecrets(
  env: NodeJS.ProcessEnv,
  passed: string[],
  { model, modelRegistry }: ExtensionContext,
): Promise<NodeJS.ProcessEnv> {
  const modelKey = model && (await modelRegistry.getApiKeyForProvider(model.provider));
  const redacted = redactSecrets({ ...env });
  const isHarmless = (name: string): boolean => redacted[name] === env[name] && env[name] !== modelKey;
  // A proxy's address may hold a password, but nothing could be fetched without it.
  const isKept = (name: string): boolean => passed.includes(name) || /^(?:PATH|HOME|USER|\w+_PROXY)$/i.test(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name) || isHarmless(name)));
}
