import { PierError } from "../../base/errors.ts";
import { sourceOf } from "../../base/settings/types.ts";
import { identityOf, parseSource } from "../source.ts";
import { type Declaration, type ScopeState, shortName } from "../state.ts";
import type { PackageContext } from "../types.ts";

function identityNamedBy(context: PackageContext, text: string): string | undefined {
  try {
    return identityOf(parseSource(text, context.cwd));
  } catch {
    return undefined;
  }
}

/**
 * The packages that `text` means: by source, whatever its version, or else by a bare name such as `pi-aliases`.
 * One package may be in several scopes. Two packages with one name are refused.
 */
export function matchPackages<Item extends Declaration>(
  context: PackageContext,
  items: Item[],
  text: string,
  nameOf?: (item: Item) => string | undefined,
): Item[] {
  const identity = identityNamedBy(context, text);
  const exact = items.filter(
    (item) => item.identity === identity || [sourceOf(item.entry), item.source].includes(text),
  );
  const matches =
    exact.length > 0 ? exact : items.filter((item) => [shortName(item.parsed), nameOf?.(item)].includes(text));
  if (new Set(matches.map((item) => item.identity)).size <= 1) return matches;
  throw new PierError("AMBIGUOUS_PACKAGE", `more than one package is called ${text}`, {
    hint: `name one of: ${matches.map(({ source }) => source).join(", ")}`,
  });
}

export function matchDeclared(context: PackageContext, states: ScopeState[], text: string): Declaration[] {
  const all = states.flatMap((state) => [...state.declared.values()]);
  return matchPackages(
    context,
    all,
    text,
    ({ scope, key }) => states.find((state) => state.scope.name === scope)?.locked[key]?.name,
  );
}

function adviceFor(text: string): string {
  const isVersionedName = /^(@[\w.-]+\/)?[\w.-]+@[^:/]+$/.test(text);
  return isVersionedName
    ? `a version goes with the whole source, as in npm:${text}`
    : "`pi list` shows what is installed; add -l for a project's package";
}

export function notInstalled(text: string, hint: string = adviceFor(text)): PierError {
  return new PierError("NOT_INSTALLED", `${text} is not installed`, { hint });
}

/** The first match, so put the project's state first. */
export function findDeclared(context: PackageContext, states: ScopeState[], text: string): Declaration {
  const [found] = matchDeclared(context, states, text);
  if (!found) throw notInstalled(text);
  return found;
}
