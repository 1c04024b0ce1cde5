import { errorMessage } from "pier-agent";
import { Errors } from "typebox/value";
import type { JsonSchema } from "./schema.ts";

export type Checked = { output: unknown; fault?: undefined } | { output?: undefined; fault: string };

export function checkValue(output: unknown, schema: JsonSchema | undefined): Checked {
  const errors = schema ? Errors(schema, output).filter(({ keyword }) => keyword !== "boolean") : [];
  if (errors.length === 0) return { output };
  const reasons = errors.slice(0, 5).map(({ instancePath, message }) => `${instancePath || "it"} ${message}`);
  return { fault: `the output does not match its schema: ${reasons.join("; ")}` };
}

/** Whether a step's output is read as JSON. A schema for a string applies to the text itself. */
export function wantsJson(schema: JsonSchema | undefined): boolean {
  return schema !== undefined && schema.type !== "string";
}

/** Models often put JSON in a code block, with words around it. Two blocks leave it unclear which is meant. */
function unfenced(text: string): string {
  const blocks = [...text.matchAll(/^```\w*\n(.*?)\n```$/gms)];
  return (blocks.length === 1 && blocks[0]?.[1]) || text;
}

export function readOutput(text: string, schema: JsonSchema | undefined): Checked {
  if (!wantsJson(schema)) return checkValue(text, schema);
  try {
    return checkValue(JSON.parse(unfenced(text)), schema);
  } catch (error) {
    return { fault: `the output is not JSON: ${errorMessage(error)}` };
  }
}
