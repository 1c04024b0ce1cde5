import type { AuthResult } from "@earendil-works/pi-ai";
import { errorCode, errorMessage, PierError } from "../../base/errors.ts";
import { readStoredCredential } from "../../core/models/auth-storage.ts";
import { noCredentialsError } from "../../core/models/guidance.ts";
import { note, print } from "../output.ts";
import { connect, type Target } from "./connect.ts";

export interface CheckFlags extends Target {
  json?: boolean;
  credentials?: boolean;
  refresh: boolean;
}

interface Verdict {
  status: "ready" | "not_ready" | "invalid";
  provider?: string;
  authType?: "api_key" | "oauth";
  reason?: string;
  credentials?: string;
}

const EXIT_CODES = { ready: 0, not_ready: 1, invalid: 2 };

function secretOf(result: AuthResult | undefined): string | undefined {
  const { apiKey, headers = {} } = result?.auth ?? {};
  const bearer = Object.entries(headers).find(([name]) => name.toLowerCase() === "authorization")?.[1];
  return apiKey ?? bearer?.replace(/^Bearer /i, "");
}

async function judge(flags: CheckFlags): Promise<Verdict> {
  const { runtime, provider } = await connect(flags);
  const notReady: Verdict = { status: "not_ready", provider, reason: "credentials_not_configured" };
  if (!runtime.hasConfiguredAuth(provider)) return notReady;
  const stored = readStoredCredential(provider);
  const asStored = !flags.refresh && stored?.type === "oauth";
  const result = asStored ? { auth: { apiKey: stored.access } } : await runtime.getAuth(provider);
  if (!result) return notReady;
  const authType = runtime.isUsingOAuth(provider) ? "oauth" : "api_key";
  return { status: "ready", provider, authType, credentials: flags.credentials ? secretOf(result) : undefined };
}

export async function check(flags: CheckFlags): Promise<void> {
  const verdict = await judge(flags).catch((error): Verdict => {
    note(errorMessage(error));
    return errorCode(error) === "UNKNOWN_PROVIDER"
      ? { status: "not_ready", provider: flags.provider, reason: "provider_not_found" }
      : { status: "invalid", provider: flags.provider, reason: "invalid_state" };
  });
  if (flags.json) print(JSON.stringify(verdict));
  else print(verdict.credentials ?? verdict.status);
  process.exitCode = EXIT_CODES[verdict.status];
}

/** Prints a credential for another program to use. */
export async function printSecret(type: "api_key" | "oauth", target: Target, minValidityMs?: number): Promise<void> {
  const { runtime, provider } = await connect(target);
  const secret = secretOf(
    await runtime.getAuth(provider, { minOAuthValidityMs: minValidityMs }).catch((cause) => {
      throw new PierError("AUTH_FAILED", errorMessage(cause), { hint: `run \`pi auth login ${provider}\``, cause });
    }),
  );
  if (!secret) throw noCredentialsError(provider);
  if (runtime.isUsingOAuth(provider) === (type === "oauth")) return print(secret);
  const [uses, command] = type === "oauth" ? ["an API key", "print-api-key"] : ["a sign-in", "print-bearer-token"];
  throw new PierError("WRONG_AUTH_TYPE", `${provider} uses ${uses}`, { hint: `use \`pi auth ${command}\`` });
}
