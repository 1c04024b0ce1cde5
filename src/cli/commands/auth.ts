import { type Command, InvalidArgumentError, Option } from "commander";
import { AuthStorage, readStoredCredential } from "../../core/models/auth-storage.ts";
import { check, printSecret } from "../auth/check.ts";
import { login } from "../auth/login.ts";
import { withExamples } from "../help.ts";
import { print } from "../output.ts";

const MILLISECONDS_IN: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

const EXAMPLES = [
  "pi auth login anthropic",
  "pass show openai | pi auth login openai --api-key",
  "pi auth logout openai",
  "pi auth check --provider openai --json",
  "pi auth print-api-key --provider openai",
  "pi auth print-bearer-token --provider anthropic --min-expiry 30m",
];

function parseDuration(text: string): number {
  const [, count, unit = ""] = /^(\d+)(ms|s|m|h)$/.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError("Write a whole number and ms, s, m or h, such as 30m.");
  return Number(count) * (MILLISECONDS_IN[unit] ?? 0);
}

async function logout(provider: string): Promise<void> {
  if (!readStoredCredential(provider)) return print(`Nothing is stored for ${provider}.`);
  await AuthStorage.create().delete(provider);
  print(`Removed what was stored for ${provider}. Keys in models.json or the environment still apply.`);
}

export function define(auth: Command): void {
  const aboutProvider = (name: string, description: string): Command =>
    auth
      .command(name)
      .description(description)
      .option("--provider <name>", "the provider")
      .option("--model <name>", "the provider of this model");

  auth
    .command("login <provider>")
    .description("sign in to a provider, or store its API key")
    .option("--api-key", "store a key, typed or piped in, rather than sign in")
    .addOption(new Option("--no-browser", "sign in without a browser on this machine").conflicts("apiKey"))
    .action(login);
  auth.command("logout <provider>").description("remove what login stored").action(logout);
  aboutProvider("check", "print ready, not_ready or invalid, and exit with 0, 1 or 2")
    .option("--json", "print the result as JSON")
    .option("--credentials", "print the key or token too")
    .option("--no-refresh", "do not renew an expired token")
    .action(check);
  aboutProvider("print-api-key", "print a provider's API key").action((flags) => printSecret("api_key", flags));
  aboutProvider("print-bearer-token", "print the token of a sign-in, renewed if need be")
    .option("--min-expiry <duration>", "the least time that it must stay valid, such as 30m", parseDuration)
    .action((flags) => printSecret("oauth", flags, flags.minExpiry));

  withExamples(auth, EXAMPLES);
  for (const command of auth.commands) {
    withExamples(
      command,
      EXAMPLES.filter((example) => example.includes(`pi auth ${command.name()} `)),
    );
  }
}
