import { type Argument, splitArguments } from "./arguments.ts";

const NAME = String.raw`@|ARGUMENTS|[1-9]\d*`;
/** A default ends at the first `}`, and cannot hold `${`, which keeps the search linear. */
const BRACED = String.raw`\{(${NAME})(?::-((?:(?!\$\{)[^}])*)|:(\d+)(?::(\d+))?)?\}`;
const PLACEHOLDER = new RegExp(String.raw`(\\?)\$(?:(@|ARGUMENTS\b|[1-9]\d*)|${BRACED})`, "g");

/** Text of several lines was pasted rather than quoted, so it is passed on as it is. */
function joinArguments(typed: string, args: Argument[]): string {
  const asTyped = typed.slice(args[0]?.start ?? 0, args.at(-1)?.end ?? 0);
  return args.length > 1 && asTyped.includes("\n") ? asTyped : args.map(({ value }) => value).join(" ");
}

/** Fills a template in one pass. Arguments that it has no placeholder for follow it. */
export function fillTemplate(template: string, typed: string): string {
  const args = splitArguments(typed);
  let hasPlaceholder = false;
  const fill = (whole: string, ...groups: (string | undefined)[]): string => {
    const [escaped, bare, braced, fallback, from, count] = groups;
    if (escaped) return whole.slice(1);
    const position = Number(bare ?? braced);
    // Without a fiftieth argument, `$50` is a price. `${1:2}` is the shell's substring.
    if ((bare && position > Math.max(9, args.length)) || (position && from)) return whole;
    hasPlaceholder = true;
    const start = Math.max(Number(from ?? 1), 1) - 1;
    const range = args.slice(start, count === undefined ? undefined : start + Number(count));
    return (position ? args[position - 1]?.value : joinArguments(typed, range)) || fallback || "";
  };
  const filled = template.replace(PLACEHOLDER, fill);
  return hasPlaceholder || args.length === 0 ? filled : `${filled.trimEnd()}\n\n${typed.trim()}`;
}
