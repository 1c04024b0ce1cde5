import { join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { getAgentDir, shortenPath } from "../../base/paths.ts";
import { keyVariablesOf } from "./builtin.ts";
import type { AuthStatus } from "./credentials.ts";

const modelsPath = (): string => shortenPath(join(getAgentDir(), "models.json"));

/** `reason` says why the model that would have been used is out of reach. */
export function noModelError(reason?: string): PierError {
  return new PierError("NO_MODEL", reason ?? "no model is connected", {
    detail: [
      "Connect one in any of these ways:",
      "  sign in or store a key:  pi auth login <provider>   (/login in the terminal)",
      "  set a key:               export ANTHROPIC_API_KEY=…   (or OPENAI_API_KEY, GEMINI_API_KEY, …)",
      `  use your own server:     describe it in ${modelsPath()}, for example`,
      '    { "providers": { "ollama": { "baseUrl": "http://localhost:11434/v1", "api": "openai-completions",',
      '      "apiKey": "none", "models": [{ "id": "qwen3" }] } } }',
    ].join("\n"),
    hint: "`pi --list-models` shows what is connected, and --model chooses one",
  });
}

export function noCredentialsError(provider: string, status?: AuthStatus): PierError {
  const variables = keyVariablesOf(provider);
  const variable = status?.label ?? variables.find((name) => name.endsWith("_API_KEY")) ?? variables[0];
  const otherwise = variable
    ? `set ${variable}`
    : `give it an "apiKey" in ${modelsPath()} (any text will do for a server that checks none)`;
  return new PierError("NO_CREDENTIALS", `there is no API key or sign-in for ${provider}`, {
    hint: `run \`pi auth login ${provider}\`, or ${otherwise}`,
  });
}
