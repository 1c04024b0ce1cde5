import { PierError } from "pier-agent";

/** What placeholders can name. */
export interface Values {
  inputs: Record<string, unknown>;
  steps: Record<string, unknown>;
}

/** Other text in double braces, such as a Go template for `docker --format`, is left alone. */
const PLACEHOLDER = /\{\{\s*((?:inputs?|steps?)(?:\.[\w-]+)+)\s*\}\}/g;

export interface Reference {
  path: string[];
  at: number;
}

export function referencesIn(text: string): Reference[] {
  return [...text.matchAll(PLACEHOLDER)].map((match) => ({ path: (match[1] ?? "").split("."), at: match.index }));
}

function lookUp(values: Values, reference: string): unknown {
  return reference.split(".").reduce<unknown>((parent, key) => {
    if (typeof parent === "object" && parent !== null && Object.hasOwn(parent, key)) return Reflect.get(parent, key);
    throw new PierError("NO_VALUE", `{{ ${reference} }} has no value: "${key}" is missing`);
  }, values);
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** One pass: a value that looks like a placeholder stays as it is. */
export function fillText(text: string, values: Values): string {
  return text.replace(PLACEHOLDER, (_, reference: string) => asText(lookUp(values, reference)));
}

/** Fills every string of a tool's arguments. One that is a single placeholder takes the value with its type. */
export function fillData(data: unknown, values: Values): unknown {
  if (typeof data === "string") {
    const [match] = data.matchAll(PLACEHOLDER);
    return match?.[0] === data ? lookUp(values, match[1] ?? "") : fillText(data, values);
  }
  if (Array.isArray(data)) return data.map((item) => fillData(item, values));
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, fillData(item, values)]));
}

/**
 * Values enter a shell command as variables, which the shell never reads as code. `${v+"$v"}` is exactly one word,
 * whether or not the author put double quotes around it.
 */
export function fillCommand(command: string, values: Values): string {
  const assignments: string[] = [];
  const filled = command.replace(PLACEHOLDER, (_, reference: string) => {
    const name = `value${assignments.length + 1}`;
    assignments.push(`${name}='${asText(lookUp(values, reference)).replaceAll("'", "'\\''")}'`);
    return `\${${name}+"$${name}"}`;
  });
  return [...assignments, filled].join("\n");
}

const QUOTED_OR_COMMENT = /\\.|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*|'[^']*'/gs;
const QUOTED_HEREDOC = /<<-?\s*['"\\](\w+)['"]?.*?\n\s*\1$/gms;
const ARITHMETIC = /\(\(.*?\)\)|\[\[.*?\]\]/gs;

/** Why the shell would not take a placeholder of `command` as plain text, if it would not. */
export function misplacedPlaceholder(command: string): string | undefined {
  const spans = (pattern: RegExp): string[] => command.match(pattern) ?? [];
  const hasPlaceholder = (span: string): boolean => referencesIn(span).length > 0;
  const unexpanded = [...spans(QUOTED_OR_COMMENT).filter((span) => span.startsWith("'")), ...spans(QUOTED_HEREDOC)];
  if (unexpanded.some(hasPlaceholder))
    return "in single quotes or a quoted here-document, where it would not be filled in";
  return spans(ARITHMETIC).some(hasPlaceholder) ? "in (( )) or [[ ]], where the shell may evaluate it" : undefined;
}
