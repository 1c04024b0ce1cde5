import { ACTIONS, type Rule } from "./schema.ts";

/** Where one shell command ends and the next begins. The `&` of `2>&1` is not such a place. */
const SEPARATOR = /[;|\n()`]|(?<![<>])&(?!>)/;
/** What can stand before a command's name without changing which command it is. */
const PREAMBLE = /^(?:(?:\w+=\S*|[!{]|if|then|else|elif|while|until|do|time|env|exec|command|nohup) )+/;
/** Lines that only give a quoted text to a variable of the shell's own, as those that a workflow's values come in. */
const LEADING_VALUES = /^(?:[a-z]\w*=(?:'[^']*'|\\')+\n)+(?=\s*\S)/;

/** One thing that a call touches, in each of the ways that a pattern may name it. */
export interface Subject {
  spellings: string[];
  /** Several commands together, which only a pattern that spans several can judge. */
  isCompound?: boolean;
}

/** `*` stands for any text, and everything else for itself. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    position = text.indexOf(part, position);
    if (position === -1) return false;
    position += part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

function tidy(command: string): string {
  return command
    .replace(/["'\\]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Each command of a command line is judged by itself, so that an allowed one cannot carry another along. */
export function commandSubjects(script: string): Subject[] {
  const line = script.replace(LEADING_VALUES, "");
  const joined = line.replaceAll("\\\n", "");
  const commands = joined.split(SEPARATOR).filter((command) => command.trim() !== "");
  const subjects = commands.map(
    (command): Subject => ({ spellings: [command.trim(), tidy(command), tidy(command).replace(PREAMBLE, "")] }),
  );
  return [...subjects, { spellings: [line.trim(), tidy(joined)], isCompound: commands.length > 0 }];
}

/** For a tool that the guard knows nothing about, a pattern may match any text among the arguments. */
export function argumentSubjects(input: unknown): Subject[] {
  const texts = (value: unknown): string[] =>
    typeof value === "object" && value !== null ? Object.values(value).flatMap(texts) : [String(value)];
  return [{ spellings: texts(input) }];
}

/** A pattern that was pasted from a page can differ from the text in ways that nobody sees. */
function fold(text: string): string {
  return text.normalize().replace(/\p{Zs}/gu, " ");
}

function applies(rule: Rule, { spellings, isCompound }: Subject): boolean {
  if (rule.pattern === undefined) return !isCompound;
  const pattern = fold(rule.pattern);
  if (isCompound && !SEPARATOR.test(pattern)) return false;
  // `git push *` is also meant for a bare `git push`.
  return spellings
    .map(fold)
    .some((text) => matchesWildcard(pattern, text) || (pattern.endsWith(" *") && matchesWildcard(pattern, `${text} `)));
}

export function rulesFor(rules: Rule[], tool: string): Rule[] {
  return rules.filter((rule) => matchesWildcard(rule.tool.toLowerCase(), tool.toLowerCase()));
}

/** In each list, the first rule that applies to a subject decides. Of all those decisions, the strictest holds. */
export function findRule(lists: Rule[][], tool: string, subjects: Subject[]): Rule | undefined {
  return lists
    .flatMap((list) => subjects.flatMap((subject) => rulesFor(list, tool).find((rule) => applies(rule, subject)) ?? []))
    .sort((a, b) => ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action))[0];
}

export function describeRule({ action, tool, pattern }: Rule): string {
  return [action, tool, pattern && `\`${pattern}\``].filter(Boolean).join(" ");
}
