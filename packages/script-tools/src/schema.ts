import { closedObject, jsonSchemaDefs } from "pier-agent";

export type JsonSchema = Record<string, unknown>;

export interface InputSchema extends JsonSchema {
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

/** A word of the command line, or words that are there only when an argument is given and not false. */
export type CommandPart = string | { when: string; args: string[] };

export type SecretSource = { env?: string; command?: string[] };

export interface RateLimit {
  calls: number;
  seconds: number;
}

/** The keys that a project may set on one of the user's tools. */
export interface ToolLimits {
  timeoutSeconds?: number;
  memoryMb?: number;
  network?: boolean;
  rateLimit?: RateLimit;
  pool?: { name: string; size: number };
}

export interface ToolFile extends ToolLimits {
  name: string;
  description?: string;
  command?: CommandPart[];
  input?: InputSchema;
  output?: JsonSchema;
  stdin?: string;
  cwd?: string;
  env?: Record<string, string>;
  inheritEnv?: string[];
  secrets?: Record<string, SecretSource>;
  encoding?: string;
  successCodes?: number[];
  readOnly?: boolean;
  sandbox?: boolean;
}

const TEXT = { type: "string", minLength: 1 };
const POSITIVE = { type: "number", exclusiveMinimum: 0 };
const COUNT = { type: "integer", minimum: 1 };
const SCHEMA = { $ref: "#/$defs/schema" };
const WORDS = { type: "array", items: { type: "string" }, minItems: 1 };

export const LIMIT_SCHEMAS: Record<keyof ToolLimits, object> = {
  timeoutSeconds: POSITIVE,
  memoryMb: COUNT,
  network: { type: "boolean" },
  rateLimit: closedObject({ calls: COUNT, seconds: POSITIVE }, ["calls", "seconds"]),
  pool: closedObject({ name: TEXT, size: COUNT }, ["name", "size"]),
};

/** The parts of `command` are checked by hand, where a schema's message would not help. */
const TOOL = closedObject(
  {
    name: { type: "string", pattern: "^[A-Za-z][A-Za-z0-9_-]{0,63}$" },
    description: TEXT,
    command: { type: "array", minItems: 1 },
    input: SCHEMA,
    output: SCHEMA,
    stdin: TEXT,
    cwd: TEXT,
    env: { type: "object", additionalProperties: { type: "string" } },
    inheritEnv: WORDS,
    secrets: { type: "object", additionalProperties: closedObject({ env: TEXT, command: WORDS }) },
    encoding: TEXT,
    successCodes: { type: "array", items: { type: "integer" }, minItems: 1 },
    readOnly: { type: "boolean" },
    sandbox: { type: "boolean" },
    ...LIMIT_SCHEMAS,
  },
  ["name"],
);

export const TOOL_SCHEMA: object = { ...TOOL, $defs: jsonSchemaDefs() };
