import { InvalidArgumentError, Option } from "commander";
import { getAgentDir } from "../../base/paths.ts";
import type { FindContext } from "../../registry/find/types.ts";
import { overrideRegistry } from "../../registry/npm/override.ts";

export function findContext(): FindContext {
  const agentDir = getAgentDir();
  return { agentDir, readContents: async (folder) => (await import("./contents.ts")).readContents(folder, agentDir) };
}

export function parseWebAddress(value: string): string {
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError("Give an address that starts with http:// or https://.");
}

export function parseInteger(min: number, max: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function registryOption(): Option {
  return new Option("--registry <url>", "use this registry in place of the configured one").argParser((value) => {
    overrideRegistry(parseWebAddress(value));
    return value;
  });
}
