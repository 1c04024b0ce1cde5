import { dirname, join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { readPackageConfig, resolvePath } from "pier-agent";
import { Type } from "typebox";

export interface Config {
  auditFile: string;
  metricsPort?: number;
  secretVariables: string[];
}

export const MAX_PORT = 65_535;

const Schema = Type.Object(
  {
    auditFile: Type.Optional(Type.String({ minLength: 1 })),
    metricsPort: Type.Optional(Type.Integer({ minimum: 0, maximum: MAX_PORT })),
    secretVariables: Type.Optional(Type.Array(Type.String())),
  },
  { additionalProperties: false },
);

export function stateFile(...parts: string[]): string {
  return join(getAgentDir(), "pier", "observe", ...parts);
}

export function readConfig(ctx: ExtensionContext): Config {
  const config: Config = { auditFile: stateFile("audit.jsonl"), secretVariables: [] };
  for (const { scope, path, value, errorAt } of readPackageConfig("observe", Schema, ctx)) {
    const { secretVariables = [], ...personal } = value;
    const [key] = Object.keys(personal);
    if (scope === "project" && key) {
      throw errorAt([key], "is the user's to set", "a project may only add secretVariables");
    }
    config.secretVariables.push(...secretVariables);
    config.metricsPort = personal.metricsPort ?? config.metricsPort;
    if (personal.auditFile) config.auditFile = resolvePath(personal.auditFile, dirname(path));
  }
  return config;
}
