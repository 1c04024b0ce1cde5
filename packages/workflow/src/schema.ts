import { closedObject, jsonSchemaDefs } from "pier-agent";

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
const FLAG = { type: "boolean" };
const SCHEMA = { $ref: "#/$defs/schema" };

const STEP = closedObject(
  {
    id: NAME,
    prompt: TEXT,
    tool: TEXT,
    args: { type: "object" },
    output: SCHEMA,
    check: TEXT,
    attempts: { type: "integer", minimum: 1, maximum: 10 },
    approve: { ...closedObject({ show: TEXT, files: { type: "array", items: TEXT } }), type: ["boolean", "object"] },
    repeatable: FLAG,
  },
  ["id"],
);

const INPUT = closedObject({ description: TEXT, default: { type: ["string", "number", "boolean"] } });

export const WORKFLOW_SCHEMA: object = {
  ...closedObject(
    {
      description: TEXT,
      inputs: { type: "object", additionalProperties: INPUT },
      steps: { type: "array", items: STEP, minItems: 1 },
    },
    ["steps"],
  ),
  $defs: jsonSchemaDefs(),
};
