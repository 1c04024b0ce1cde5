import * as z from "zod/mini";
import { formatLocation } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { type JsonPath, locateJson, parseJsoncObject } from "../../base/jsonc.ts";
import { checkDeclaredModels } from "./compose-models.ts";
import type { ProviderEntry } from "./provider-config.ts";

/** Only what Pier relies on is checked: the fields of a newer Pi, and pi-ai's `compat` flags, pass through. */
function modelsFileSchema(): z.ZodMiniType {
  const text = z.string("expected a string").check(z.minLength(1, "must not be empty"));
  const address = text.check(z.regex(/^\w+:\/\//, "must begin with http:// or https://"));
  const number = z.number("expected a number");
  const object = (shape: z.core.$ZodShape): z.ZodMiniType => z.object(shape, "expected an object");
  const mapOf = (value: z.ZodMiniType): z.ZodMiniType => z.record(z.string(), value, "expected an object");
  const listOf = (item: z.ZodMiniType): z.ZodMiniType => z.array(item, "expected a list");

  const flag = z.optional(z.boolean("expected true or false"));
  const count = z.optional(number.check(z.positive("must be above 0")));
  const price = z.optional(number);
  const anyObject = z.optional(object({}));
  const shared = {
    name: z.optional(text),
    headers: z.optional(mapOf(z.string("expected a string"))),
    compat: anyObject,
  };
  const location = { api: z.optional(text), baseUrl: z.optional(address) };
  const traits = {
    ...shared,
    reasoning: flag,
    input: z.optional(listOf(z.enum(["text", "image"], 'expected "text" or "image"'))),
    cost: z.optional(object({ input: price, output: price, cacheRead: price, cacheWrite: price })),
    contextWindow: count,
    maxTokens: count,
    thinkingLevelMap: anyObject,
    samplingParams: anyObject,
  };
  const provider = object({
    ...shared,
    ...location,
    apiKey: z.optional(z.string("expected a string")),
    authHeader: flag,
    oauth: z.optional(z.literal("radius", 'expected "radius"')),
    models: z.optional(listOf(object({ id: text, ...location, ...traits }))),
    modelOverrides: z.optional(mapOf(object(traits))),
  });
  return object({ providers: z.optional(mapOf(provider)) });
}

export interface ModelsFile {
  path: string;
  text: string;
  providers: Map<string, ProviderEntry>;
}

function fault({ path, text }: Omit<ModelsFile, "providers">, keys: JsonPath, problem: string): PierError {
  const place = formatLocation({ path, ...locateJson(text, keys) });
  return new PierError("INVALID_MODELS_FILE", `${place}: ${keys.join(".")}: ${problem}`, {
    hint: "fix that line; docs/models.md describes the file",
  });
}

export function parseModelsFile(text: string, path: string): ModelsFile {
  const file = parseJsoncObject(text, path);
  const issue = file.providers === undefined ? undefined : z.safeParse(modelsFileSchema(), file).error?.issues[0];
  if (issue) throw fault({ path, text }, issue.path as JsonPath, issue.message);
  return { path, text, providers: new Map(Object.entries((file.providers ?? {}) as Record<string, ProviderEntry>)) };
}

/** An error for each provider with a model that has no address. Ask once extensions have registered theirs. */
export function findUnreachableModels(file: ModelsFile, hasEndpoint: (provider: string) => boolean): PierError[] {
  return [...file.providers].flatMap(([id, entry]) => {
    const problem = checkDeclaredModels(entry, hasEndpoint(id));
    return problem ? fault(file, ["providers", id, ...problem.keys], problem.message) : [];
  });
}
