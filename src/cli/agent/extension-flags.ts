import { PierError } from "../../base/errors.ts";
import type { Extension, FlagValue } from "../../core/extensions/types.ts";
import { type AgentOptions, unknownOption } from "./options.ts";

export interface ClaimedFlags {
  values: Map<string, FlagValue>;
  /** The command line's words, less those that turned out to be values. */
  words: string[];
  /** For the first flag that is wrong. */
  error?: PierError;
}

/** Only once the extensions have loaded is it known whether `--plan go` is a flag and a message, or one option. */
export function claimFlags(extensions: Extension[], { unknownFlags, words }: AgentOptions): ClaimedFlags {
  const values = new Map<string, FlagValue>();
  const usedWords = new Set<number | undefined>();
  let error: PierError | undefined;
  for (const { name, value, nextWordIndex } of unknownFlags) {
    const type = extensions.find(({ flags }) => flags.has(name))?.flags.get(name)?.type;
    const text = value ?? words[nextWordIndex ?? -1];
    if (!type)
      error ??= unknownOption(
        `--${name}`,
        extensions.flatMap(({ flags }) => [...flags.keys()].map((known) => `--${known}`)),
      );
    else if (type === "boolean" && [undefined, "true", "false"].includes(value)) values.set(name, value !== "false");
    else if (type === "string" && text !== undefined) {
      values.set(name, text);
      if (value === undefined) usedWords.add(nextWordIndex);
    } else {
      error ??= new PierError("BAD_OPTION", `--${name} ${type === "string" ? "needs a value" : "takes no value"}`, {
        hint: `write it as --${name}${type === "string" ? " <value>" : ""}`,
      });
    }
  }
  return { values, words: words.filter((_, index) => !usedWords.has(index)), error };
}
