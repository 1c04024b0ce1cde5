import { closestWord } from "../../base/closest-word.ts";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import type { Extension } from "../../core/extensions/types.ts";
import { ALL_TOOL_NAMES } from "../../core/tools/index.ts";
import { COMMANDS } from "../command-table.ts";
import type { AgentOptions } from "./options.ts";

const PACKAGE_SOURCE = /^(npm|git|builtin):\S+$/;

/** `pi instal npm:x` must not reach a model, which would charge for it and might act on it. */
export function refuseMistypedCommand([first = "", second = ""]: string[]): void {
  if (!/^[a-z]+$/.test(first)) return;
  const names = COMMANDS.flatMap(({ name, alias }) => [name, alias ?? name]).filter((name) => name[0] === first[0]);
  const meant = first.length > 3 ? closestWord(first, names) : undefined;
  if (!meant && !PACKAGE_SOURCE.test(second)) return;
  const advice = meant ? `did you mean \`pi ${meant}\`?` : "`pi --help` lists the commands.";
  throw new PierError("UNKNOWN_COMMAND", `there is no command ${first}`, {
    hint: `${advice} To send it as a message, put \`--\` before it`,
  });
}

/** Only a name that is near a known one is doubted, since an extension may register its tools later. */
export function findMistypedTools({ tools, excludeTools = [] }: AgentOptions, extensions: Extension[]): Diagnostic[] {
  const known = [...ALL_TOOL_NAMES, ...extensions.flatMap((extension) => [...extension.tools.keys()])];
  return [...(tools || []), ...excludeTools].flatMap((entry): Diagnostic[] => {
    const name = entry.replace(/^[+-]/, "");
    const meant = name.includes("*") || known.includes(name) ? undefined : closestWord(name, known);
    return meant ? [{ type: "warning", message: `there is no tool "${name}"`, hint: `did you mean "${meant}"?` }] : [];
  });
}
