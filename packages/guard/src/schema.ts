/** Strictest first, as are the actions. */
export const MODES = ["read-only", "workspace", "full"] as const;
export const ACTIONS = ["deny", "ask", "allow"] as const;

export const DEFAULT_LIMITS = {
  turns: 100,
  callsPerTool: 200,
  toolSeconds: 600,
  runSeconds: 3600,
  cost: 10,
  repeats: 5,
};

export type Mode = (typeof MODES)[number];
export type Action = (typeof ACTIONS)[number];
export type Limits = typeof DEFAULT_LIMITS;

export interface Rule {
  action: Action;
  tool: string;
  pattern?: string;
  reason?: string;
}

/** What a `guard.yaml` may hold. */
export interface GuardFile
  extends Partial<Record<"writable" | "protected" | "hidden" | "readable" | "passEnv" | "readOnlyTools", string[]>> {
  mode?: Mode;
  network?: boolean | string[];
  rehearse?: boolean;
  rules?: Rule[];
  limits?: Partial<Record<keyof Limits, number | "off">>;
}

const TEXT = { type: "string", minLength: 1 } as const;
const LIST = { type: "array", items: TEXT } as const;
const LIMIT = { type: ["number", "string"] } as const;

export const GUARD_SCHEMA = {
  type: "object",
  additionalProperties: false,
  properties: {
    mode: { enum: MODES },
    network: { ...LIST, type: ["boolean", "array"] },
    rehearse: { type: "boolean" },
    writable: LIST,
    protected: LIST,
    hidden: LIST,
    readable: LIST,
    passEnv: LIST,
    readOnlyTools: LIST,
    rules: {
      type: "array",
      items: {
        type: "object",
        additionalProperties: false,
        required: ["action", "tool"],
        properties: { action: { enum: ACTIONS }, tool: TEXT, pattern: TEXT, reason: TEXT },
      },
    },
    limits: {
      type: "object",
      additionalProperties: false,
      properties: Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, LIMIT])),
    },
  },
} as const;
