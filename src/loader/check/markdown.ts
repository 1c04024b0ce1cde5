import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { positionAt } from "../../base/diagnostics.ts";
import { isJsonObject, type JsonObject } from "../../base/jsonc.ts";
import { isSkillFile, type Resource } from "../discover/resource.ts";
import { type Frontmatter, readFrontmatter, yamlValue } from "../parse/frontmatter.ts";
import { readResourceText } from "../parse/resource-file.ts";
import { describeFault, parseHeader } from "../parse/yaml-frontmatter.entry.ts";
import { error, type Finding, warning } from "./subject.ts";

const SPECIFIED_KEYS = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
const LENGTH_LIMITS = { name: 64, description: 1024, compatibility: 500 };
const TEXT_KEYS = ["name", "description", "argument-hint"];
const SKILL_NAME = /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u;
/** Only the specification's own folders: any other link may be an example, or lead into the user's project. */
const BUNDLED_LINK = /\]\(((?:\.\/)?(?:references|scripts|assets)\/[\w./-]+)[)#]/g;
const ADVISED_LINES = 500;

const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();

function readStrictly({ header = "", headerLine }: Frontmatter): { values: JsonObject } | { line: number } {
  try {
    return { values: parseHeader(header) };
  } catch (fault) {
    return { line: headerLine + describeFault(fault).line - 1 };
  }
}

/** Reads each field as strict YAML, as Pi does, and reports where that differs from Pier's lenient reading. */
function* compareWithYaml(path: string, frontmatter: Frontmatter): Generator<Finding, JsonObject> {
  const values: JsonObject = {};
  const strict = readStrictly(frontmatter);
  let isExplained = false;
  if (frontmatter.headerLine > 2) {
    yield warning(
      "pi-compatibility",
      { path },
      "Pi would not see frontmatter that follows a blank line",
      "begin the file with `---`",
    );
  }
  for (const field of frontmatter.fields.values()) {
    const { key, line } = field;
    const lenient = (key === "name" ? frontmatter.word(key) : frontmatter.text(key)) ?? "";
    const hint = `put the value in quotes: ${key}: ${lenient.length < 60 ? JSON.stringify(lenient) : '"…"'}`;
    try {
      const value = "values" in strict ? strict.values[key] : yamlValue(field);
      values[key] = value;
      if (!TEXT_KEYS.includes(key) || (typeof value === "string" ? squeeze(value) === squeeze(lenient) : !lenient))
        continue;
      const reading = typeof value === "string" ? `"${squeeze(value).slice(0, 60)}"` : "something other than text";
      yield warning("pi-compatibility", { path, line }, `Pi would read "${key}" as ${reading}`, hint);
    } catch {
      isExplained = true;
      yield warning("pi-compatibility", { path, line }, `"${key}" is not valid YAML, so Pi would drop this file`, hint);
    }
  }
  if ("line" in strict && !isExplained) {
    const message = "the frontmatter is not valid YAML, so Pi would drop this file";
    yield warning("pi-compatibility", { path, line: strict.line }, message, "indent each line that continues a value");
  }
  return values;
}

function* checkSkillName(path: string, frontmatter: Frontmatter, isPackageRoot: boolean): Generator<Finding> {
  const name = frontmatter.word("name")?.normalize("NFKC");
  const folder = basename(dirname(path)).normalize("NFKC");
  const place = { path, line: frontmatter.fields.get("name")?.line };
  if (!name) yield error("skill", place, "the skill has no name", `add \`name: ${folder}\``);
  else if (!SKILL_NAME.test(name) || name !== name.toLowerCase()) {
    const suggestion =
      name
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.join("-") ?? folder;
    yield error(
      "skill",
      place,
      "a skill's name is lowercase letters and digits, with single hyphens between",
      `write \`name: ${suggestion}\``,
    );
  } else if (name !== folder && isSkillFile(path)) {
    // A package's own folder gets another name wherever it is installed.
    const report = isPackageRoot ? warning : error;
    yield report("skill", place, `the name "${name}" differs from the folder's, "${folder}"`, "rename one of the two");
  }
}

function* checkLinks(path: string, text: string): Generator<Finding> {
  for (const { 1: target = "", index } of text.matchAll(BUNDLED_LINK)) {
    if (existsSync(join(dirname(path), target))) continue;
    const place = { path, line: positionAt(text, index).line };
    yield warning("skill", place, `the skill links to ${target}, which does not exist`, "correct the link");
  }
}

/** The Agent Skills specification. A Claude Code plugin's skills follow looser rules of their own. */
export function* checkSkill({ path, plugin }: Resource, root: string): Generator<Finding> {
  const text = readResourceText(path);
  const frontmatter = readFrontmatter(text);
  const values = yield* compareWithYaml(path, frontmatter);
  yield* checkLinks(path, text);
  const at = (key: string) => ({ path, line: frontmatter.fields.get(key)?.line });
  if (plugin) return;
  if (basename(path) !== "SKILL.md") {
    const hint = isSkillFile(path) ? "rename it to SKILL.md" : `move it to ${basename(path, ".md")}/SKILL.md`;
    yield warning(
      "skill",
      { path },
      "other agents, Pi among them, may not find a skill that is not in a SKILL.md",
      hint,
    );
  }
  yield* checkSkillName(path, frontmatter, dirname(path) === root);
  for (const [key, limit] of Object.entries(LENGTH_LIMITS)) {
    const { length } = [...(frontmatter.text(key) ?? "")];
    if (length > limit)
      yield error("skill", at(key), `"${key}" has ${length} characters, and the limit is ${limit}`, "shorten it");
  }
  if ("compatibility" in values && (typeof values.compatibility !== "string" || !values.compatibility.trim())) {
    yield error(
      "skill",
      at("compatibility"),
      '"compatibility" must be text',
      "say what the skill needs, or remove the key",
    );
  }
  const { metadata = {} } = values;
  if (!isJsonObject(metadata))
    yield error("skill", at("metadata"), '"metadata" must be a map', "write `key: value` lines under it");
  else if (Object.values(metadata).some((value) => typeof value !== "string")) {
    yield warning("skill", at("metadata"), 'the values in "metadata" should all be strings', "put them in quotes");
  }
  for (const key of frontmatter.fields.keys()) {
    if (SPECIFIED_KEYS.includes(key) || key === "disable-model-invocation") continue;
    yield warning(
      "skill",
      at(key),
      `"${key}" is not in the Agent Skills specification, and its validator rejects it`,
      'move it under "metadata"',
    );
  }
  if (!frontmatter.body.trim())
    yield warning("skill", { path }, "the skill has no instructions", "write them below the frontmatter");
  if (frontmatter.body.split("\n").length > ADVISED_LINES) {
    yield warning(
      "skill",
      { path },
      `the skill is longer than ${ADVISED_LINES} lines`,
      "move the detail into files that it refers to",
    );
  }
}

export function* checkTemplate({ path, plugin }: Resource): Generator<Finding> {
  const text = readResourceText(path);
  const frontmatter = readFrontmatter(text);
  yield* compareWithYaml(path, frontmatter);
  if (!frontmatter.body.trim())
    yield error("template", { path }, "the template is empty", "write the prompt below the frontmatter");
  const foreign = plugin ? /!`[^`\n]+`/ : /(?<!\\)\$(0(?![.,]?\d)|ARGUMENTS\[\d+\])|\{\{args\}\}|(?<=^|\s)!`[^`\n]+`/;
  for (const [index, content] of text.split("\n").entries()) {
    const [found] = foreign.exec(content) ?? [];
    if (!found) continue;
    const place = { path, line: index + 1 };
    if (found.startsWith("!"))
      yield warning("template", place, "an embedded shell command is never run", "ask the model to run it");
    else
      yield warning(
        "template",
        place,
        `${found} is another agent's placeholder`,
        "write $1 for the first argument, and $@ for all",
      );
  }
}
