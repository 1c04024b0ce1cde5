import { basename } from "node:path";
import type { ConfigFile, KeyPath } from "pier-agent";
import { placeholdersIn } from "./command.ts";
import type { ToolFile } from "./schema.ts";

type File = ConfigFile<ToolFile>;

interface Template {
  keys: KeyPath;
  text: string;
  /** The argument that it depends on. */
  when?: string;
}

/** Programs that run the word after a flag as code. */
const INTERPRETERS: [program: RegExp, flag: RegExp][] = [
  [/^(?:ba|da|z|k|a|fi|c|tc)?sh$|^python[\d.]*$/, /^-[a-z]*c[a-z]*$/i],
  [/^(?:node|perl|ruby)$/, /^(?:-[a-z]*[ep]|--eval|--print)$/i],
];

function listWords({ value, errorAt }: File): Template[] {
  const word = (text: unknown, keys: KeyPath, when?: string): Template => {
    if (typeof text === "string") return { keys, text, when };
    throw errorAt(keys, "must be text", 'put quotes around it, as in "5" or "{{name}}"');
  };
  return (value.command ?? []).flatMap((part, index) => {
    if (index === 0 || typeof part !== "object" || part === null || !("when" in part))
      return word(part, ["command", index]);
    if (!Object.hasOwn(value.input?.properties ?? {}, part.when))
      throw errorAt(["command", index, "when"], "must name one of input.properties");
    if (!Array.isArray(part.args) || Object.keys(part).length !== 2)
      throw errorAt(["command", index], "must hold `when` and a list `args`, and nothing else");
    return part.args.map((text, position) => word(text, ["command", index, "args", position], part.when));
  });
}

function checkPlaceholders({ value, errorAt }: File, { keys, text, when }: Template): void {
  const { properties = {}, required = [] } = value.input ?? {};
  for (const name of placeholdersIn(text)) {
    if (!Object.hasOwn(properties, name)) {
      const hint = value.secrets?.[name]
        ? "a secret reaches the command as an environment variable"
        : `declare it, or write \\{{${name}}} for the text itself`;
      throw errorAt(keys, `uses {{${name}}}, which is not in input.properties`, hint);
    }
    if (name === when || required.includes(name) || properties[name]?.default !== undefined) continue;
    throw errorAt(
      keys,
      `uses {{${name}}}, which may be left out`,
      `make it required, give it a default, or write { when: ${name}, args: [...] }`,
    );
  }
}

function checkNothingRunsAsCode({ errorAt }: File, words: Template[]): void {
  const [program] = words;
  if (program && placeholdersIn(program.text).length > 0)
    throw errorAt(program.keys, "is the program, which cannot come from an argument");
  for (const [index, { text }] of words.entries()) {
    const flag = INTERPRETERS.find(([name]) => name.test(basename(text)))?.[1];
    const after = words.slice(index + 1);
    const at = flag ? after.findIndex((word) => flag.test(word.text)) : -1;
    const script = at === -1 ? undefined : after.slice(at + 1).find((word) => !word.text.startsWith("-"));
    if (script && placeholdersIn(script.text).length > 0) {
      throw errorAt(
        script.keys,
        `would have ${basename(text)} run an argument as code`,
        `pass it after the script: [sh, -c, 'echo "$1"', sh, "{{name}}"]`,
      );
    }
  }
}

/** Throws the first fault of a file that defines a tool, with its line. */
export function validateDefinition(file: File): void {
  const { value, errorAt } = file;
  for (const key of ["description", "command"] as const) if (!value[key]) throw errorAt([key], "is missing");
  if ((value.input?.type ?? "object") !== "object") throw errorAt(["input", "type"], "must be object");
  const undeclared = value.input?.required?.find((name) => !value.input?.properties?.[name]);
  if (undeclared) throw errorAt(["input", "required"], `names ${undeclared}, which is not in input.properties`);

  const words = listWords(file);
  checkNothingRunsAsCode(file, words);
  for (const word of words) checkPlaceholders(file, word);
  if (value.stdin) checkPlaceholders(file, { keys: ["stdin"], text: value.stdin });
  for (const [name, text] of Object.entries(value.env ?? {})) checkPlaceholders(file, { keys: ["env", name], text });

  for (const [name, source] of Object.entries(value.secrets ?? {})) {
    if (Object.keys(source).length !== 1) throw errorAt(["secrets", name], "must have either `env` or `command`");
  }
  try {
    new TextDecoder(value.encoding);
  } catch {
    throw errorAt(["encoding"], "is not a known encoding", "examples are windows-1252, shift_jis and utf-16le");
  }
}
