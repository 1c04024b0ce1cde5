export type JsonSchema = Record<string, unknown>;

export interface Approval {
  /** Text to show beside the action. */
  show?: string;
  /** Files whose contents are shown, and so become part of what is approved. */
  files?: string[];
}

export interface Step {
  id: string;
  prompt?: string;
  tool?: string;
  args?: Record<string, unknown>;
  output?: JsonSchema;
  check?: string;
  attempts?: number;
  approve?: boolean | Approval;
  repeatable?: boolean;
}

export interface WorkflowFile {
  description?: string;
  inputs?: Record<string, { description?: string; default?: string | number | boolean }>;
  steps: Step[];
}

const TEXT = { type: "string", minLength: 1 };
const NAME = { type: "string", pattern: "^[A-Za-z][\\w-]*$" };
const NUMBER = { type: "number" };
const FLAG = { type: "boolean" };
const SCHEMA = { $ref: "#/$defs/schema" };
const SCHEMAS = { type: "array", items: SCHEMA, minItems: 1 };

function closed(properties: object, required: string[] = []): object {
  return { type: "object", properties, required, additionalProperties: false };
}

/** JSON Schema ignores a keyword that it does not know, so a misspelt one would make a check that cannot fail. */
const OUTPUT_SCHEMA = closed({
  type: { enum: ["object", "array", "string", "number", "integer", "boolean", "null"] },
  ...{ title: TEXT, description: TEXT, const: {}, enum: { type: "array", minItems: 1 } },
  ...{ anyOf: SCHEMAS, oneOf: SCHEMAS, allOf: SCHEMAS, not: SCHEMA },
  properties: { type: "object", additionalProperties: SCHEMA },
  required: { type: "array", items: TEXT },
  additionalProperties: { anyOf: [FLAG, SCHEMA] },
  ...{ items: SCHEMA, minItems: NUMBER, maxItems: NUMBER, uniqueItems: FLAG },
  ...{ minLength: NUMBER, maxLength: NUMBER, pattern: { type: "string", format: "regex" } },
  ...{ minimum: NUMBER, maximum: NUMBER, exclusiveMinimum: NUMBER, exclusiveMaximum: NUMBER },
});

const STEP = closed(
  {
    id: NAME,
    prompt: TEXT,
    tool: TEXT,
    args: { type: "object" },
    output: SCHEMA,
    check: TEXT,
    attempts: { type: "integer", minimum: 1, maximum: 10 },
    approve: { ...closed({ show: TEXT, files: { type: "array", items: TEXT } }), type: ["boolean", "object"] },
    repeatable: FLAG,
  },
  ["id"],
);

const INPUT = closed({ description: TEXT, default: { type: ["string", "number", "boolean"] } });

export const WORKFLOW_SCHEMA: object = {
  ...closed(
    {
      description: TEXT,
      inputs: { type: "object", additionalProperties: INPUT },
      steps: { type: "array", items: STEP, minItems: 1 },
    },
    ["steps"],
  ),
  $defs: { schema: OUTPUT_SCHEMA },
};
