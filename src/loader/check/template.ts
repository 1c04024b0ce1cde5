import { basename } from "node:path";
import { closestWord } from "../../base/closest-word.ts";
import type { Resource } from "../discover/resource.ts";
import { readFrontmatter } from "../parse/frontmatter.ts";
import { readResourceText } from "../parse/resource-file.ts";
import { compareWithYaml } from "./strict-yaml.ts";
import { error, type Finding, type Rule, warning } from "./subject.ts";

const KEYS = ["description", "argument-hint"];

/** Text that will not do what its author may expect. `problem` follows it in the message. */
interface Pitfall {
  shape: RegExp;
  rule: Rule;
  problem: string;
  hint: string;
}

const SHELL_COMMAND: Pitfall = {
  shape: /(?<=^|\s)!`[^`]{1,200}`|^```!/,
  rule: "template",
  problem: "is an embedded shell command, which is never run",
  hint: "ask the model to run it",
};
const PITFALLS: Pitfall[] = [
  SHELL_COMMAND,
  {
    shape: /(?<!\\)\$(0(?![.,]?\d)|ARGUMENTS\[\d+\])|\{\{args\}\}/,
    rule: "template",
    problem: "is another agent's placeholder",
    hint: "write $1 for the first argument, and $@ for all",
  },
  {
    shape: /\\\$\d|\$\d\d+|\$0[.,]\d+/,
    rule: "pi-compatibility",
    problem: "is text in Pier, but Pi would put an argument there",
    hint: "reword it without a digit after the $",
  },
];

export function* checkTemplate({ path, plugin }: Resource): Generator<Finding> {
  const text = readResourceText(path);
  const frontmatter = readFrontmatter(text);
  yield* compareWithYaml(path, frontmatter);
  if (!plugin && !/^\S+\.md$/.test(basename(path))) {
    yield warning(
      "pi-compatibility",
      { path },
      "Pi could not run a template with this file name",
      "end it in .md, and use no spaces",
    );
  }
  if (!frontmatter.body.trim())
    yield error("template", { path }, "the template is empty", "write the prompt below the frontmatter");
  for (const { key, line } of frontmatter.fields.values()) {
    const meant = closestWord(key, KEYS);
    if (meant && meant !== key)
      yield warning("template", { path, line }, `"${key}" has no effect`, `did you mean "${meant}"?`);
  }
  for (const [index, content] of text.split("\n").entries()) {
    for (const { shape, rule, problem, hint } of plugin ? [SHELL_COMMAND] : PITFALLS) {
      const [found] = shape.exec(content) ?? [];
      if (found) yield warning(rule, { path, line: index + 1 }, `${found} ${problem}`, hint);
    }
  }
}
