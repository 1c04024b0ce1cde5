const TEXT = { type: "string" };
const NUMBER = { type: "number" };
const FLAG = { type: "boolean" };
const SCHEMA = { $ref: "#/$defs/schema" };
const SCHEMAS = { type: "array", items: SCHEMA, minItems: 1 };
const NAMED_SCHEMAS = { type: "object", additionalProperties: SCHEMA };
const TYPE = { enum: ["object", "array", "string", "number", "integer", "boolean", "null"] };

function each(keywords: string, schema: object): Record<string, object> {
  return Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, schema]));
}

/** The schema of an object that may hold these keys and no other. */
export function closedObject(properties: object, required: string[] = []): object {
  return { type: "object", properties, required, additionalProperties: false };
}

/**
 * The `$defs` for a file that holds a JSON Schema, at `{ $ref: "#/$defs/schema" }`. A validator passes over a keyword
 * or a type that it does not know, so a misspelt one would make a check that cannot fail.
 */
export function jsonSchemaDefs(): object {
  const keywords = {
    ...each("$schema $id $ref $comment title description format", TEXT),
    ...each("const default examples", {}),
    ...each("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", NUMBER),
    ...each("minLength maxLength minItems maxItems minProperties maxProperties", NUMBER),
    ...each("uniqueItems deprecated readOnly writeOnly", FLAG),
    ...each("items contains propertyNames not if then else", SCHEMA),
    ...each("anyOf oneOf allOf prefixItems", SCHEMAS),
    ...each("properties patternProperties $defs definitions", NAMED_SCHEMAS),
    type: { anyOf: [TYPE, { type: "array", items: TYPE }] },
    enum: { type: "array", minItems: 1 },
    required: { type: "array", items: TEXT },
    pattern: { type: "string", format: "regex" },
    additionalProperties: { anyOf: [FLAG, SCHEMA] },
  };
  return { schema: closedObject(keywords) };
}
