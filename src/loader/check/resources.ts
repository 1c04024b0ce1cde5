import { locateJson, parseJsoncObject } from "../../base/jsonc.ts";
import { posixRelative } from "../discover/folder.ts";
import { resourcesOf } from "../discover/package.ts";
import type { Resource } from "../discover/resource.ts";
import { parseSkill, parseTemplate } from "../parse/markdown-resources.ts";
import { faultIn, readResourceText } from "../parse/resource-file.ts";
import { parseTheme, unknownThemeKeys } from "../parse/theme.ts";
import { isStrictJson } from "./manifest.ts";
import { checkSkill } from "./skill.ts";
import { adopt, error, type Finding, type Subject, warning } from "./subject.ts";
import { checkTemplate } from "./template.ts";

function* checkTheme({ path }: Resource): Generator<Finding> {
  const text = readResourceText(path);
  if (!isStrictJson(text))
    yield warning(
      "pi-compatibility",
      { path },
      "Pi would drop a theme with comments or trailing commas",
      "remove them",
    );
  for (const keys of unknownThemeKeys(parseJsoncObject(text, path))) {
    const message = `"${keys.join(".")}" is not part of the theme format, so Pi would drop this theme`;
    yield warning(
      "pi-compatibility",
      { path, line: locateJson(text, keys).line },
      message,
      'remove it, or move it to "vars"',
    );
  }
}

const KINDS = {
  skills: { rule: "skill", parse: parseSkill, check: checkSkill },
  prompts: { rule: "template", parse: parseTemplate, check: checkTemplate },
  themes: { rule: "theme", parse: parseTheme, check: checkTheme },
} as const;

/** Skills, templates and themes: what the loader would warn about is an error here. */
export function* checkTextResources({ root, contents }: Subject): Generator<Finding> {
  const owners = new Map<string, string>();
  for (const resource of resourcesOf(contents, {
    source: root,
    scope: "temporary",
    origin: "package",
    baseDir: root,
  })) {
    const { kind, path } = resource;
    if (kind === "extensions") continue;
    const { rule, parse, check } = KINDS[kind];
    try {
      const { name } = parse(resource);
      const owner = owners.get(`${kind}:${name}`);
      if (owner)
        yield error(
          rule,
          { path },
          `${posixRelative(root, owner)} has the name "${name}" too, so this one never loads`,
          "rename one of the two",
        );
      else owners.set(`${kind}:${name}`, path);
      yield* check(resource, root);
    } catch (fault) {
      yield adopt(rule, faultIn(path, fault), "correct that line", "error");
    }
  }
}
