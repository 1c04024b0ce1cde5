import type { CommandPart, InputSchema } from "./schema.ts";

type Arguments = Record<string, unknown>;

/** A backslash before one keeps it as it is written. */
const PLACEHOLDER = /(\\?)\{\{ *([A-Za-z_][\w-]*) *\}\}/g;

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].flatMap(([, escaped, name = ""]) => (escaped ? [] : name));
}

/** One pass, so a value that looks like a placeholder stays as it is. */
export function fill(template: string, args: Arguments): string {
  return template.replace(PLACEHOLDER, (whole, escaped: string, name: string) => {
    const value = args[name];
    if (escaped) return whole.slice(1);
    return typeof value === "string" ? value : JSON.stringify(value);
  });
}

/** An argument that is null counts as left out. */
export function withDefaults(args: Arguments, { properties = {} }: InputSchema): Arguments {
  const given = (name: string): unknown => (Object.hasOwn(args, name) ? args[name] : undefined);
  return Object.fromEntries(
    Object.entries(properties).map(([name, schema]) => [name, given(name) ?? schema.default ?? given(name)]),
  );
}

/** Whether the author of the file, and not the model, decided that a value may begin with a dash. */
function mayBeginWithDash(schema: Record<string, unknown> | undefined): boolean {
  const { enum: choices, const: fixed, pattern, items } = schema ?? {};
  return (
    [choices, fixed, pattern].some(Boolean) ||
    (typeof items === "object" && mayBeginWithDash(items as Record<string, unknown>))
  );
}

/** A placeholder that stands for a list repeats its word for each item. */
function expand(template: string, args: Arguments): Arguments[] {
  const list = placeholdersIn(template).find((name) => Array.isArray(args[name]));
  return list ? (args[list] as unknown[]).map((item) => ({ ...args, [list]: item })) : [args];
}

/** The program and its arguments. Each value stays within one word, and none can turn into an option. */
export function buildCommand(parts: CommandPart[], input: InputSchema, args: Arguments): string[] {
  const templates = parts.flatMap((part) =>
    typeof part === "string" ? part : (args[part.when] ?? false) === false ? [] : part.args,
  );
  const endOfOptions = templates.includes("--") ? templates.indexOf("--") : templates.length;
  return templates.flatMap((template, index) =>
    expand(template, args).map((values) => {
      const word = fill(template, values);
      const names = placeholdersIn(template);
      if (word.includes("\0")) throw new Error(`${names.join(", ")} cannot hold a NUL character.`);
      const looksLikeOption = word.startsWith("-") && !template.startsWith("-") && index < endOfOptions;
      const culprit = names.find(
        (name) => typeof values[name] !== "number" && !mayBeginWithDash(input.properties?.[name]),
      );
      if (looksLikeOption && culprit)
        throw new Error(`${culprit} cannot begin with "-", which the command would take for an option.`);
      return word;
    }),
  );
}
