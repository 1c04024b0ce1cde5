import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { closestWord } from "../../base/closest-word.ts";
import { isJsonObject, type JsonObject } from "../../base/jsonc.ts";
import { isSkillFile, type Resource } from "../discover/resource.ts";
import { type Frontmatter, readFrontmatter } from "../parse/frontmatter.ts";
import { readResourceText } from "../parse/resource-file.ts";
import { compareWithYaml } from "./strict-yaml.ts";
import { error, type Finding, warning } from "./subject.ts";

const SPECIFIED_KEYS = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
/** Pi's own addition to those. */
const MANUAL_ONLY = "disable-model-invocation";
const LENGTH_LIMITS = { name: 64, description: 1024, compatibility: 500 };
const SKILL_NAME = /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u;
/** Only the specification's own folders: any other link may be an example, or lead into the user's project. */
const BUNDLED_LINK = /\]\(((?:\.\/)?(?:references|scripts|assets)\/[\w./-]+)[)#]/g;
const ADVISED_LINES = 500;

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
  for (const [index, content] of text.split("\n").entries()) {
    for (const [, target = ""] of content.matchAll(BUNDLED_LINK)) {
      if (existsSync(join(dirname(path), target))) continue;
      yield warning(
        "skill",
        { path, line: index + 1 },
        `the skill links to ${target}, which does not exist`,
        "correct the link",
      );
    }
  }
}

/** `values` are the fields as strict YAML reads them. */
function* checkFields(path: string, frontmatter: Frontmatter, values: JsonObject): Generator<Finding> {
  const at = (key: string) => ({ path, line: frontmatter.fields.get(key)?.line });
  for (const [key, limit] of Object.entries(LENGTH_LIMITS)) {
    const { length } = [...(frontmatter.text(key) ?? "")];
    if (length > limit)
      yield error("skill", at(key), `"${key}" has ${length} characters, and the limit is ${limit}`, "shorten it");
  }
  if ("compatibility" in values && (typeof values.compatibility !== "string" || !values.compatibility.trim())) {
    const hint = "say what the skill needs, or remove the key";
    yield error("skill", at("compatibility"), '"compatibility" must be text', hint);
  }
  for (const key of ["license", "allowed-tools"].filter((name) => typeof (values[name] ?? "") !== "string")) {
    yield warning("skill", at(key), `"${key}" should be text`, "write it on one line, with spaces between the words");
  }
  const metadata = values.metadata ?? {};
  if (!isJsonObject(metadata))
    yield error("skill", at("metadata"), '"metadata" must be a map', "write `key: value` lines under it");
  else if (Object.values(metadata).some((value) => typeof value !== "string")) {
    yield warning("skill", at("metadata"), 'the values in "metadata" should all be strings', "put them in quotes");
  }
  if (typeof values[MANUAL_ONLY] === "string") {
    yield warning(
      "pi-compatibility",
      at(MANUAL_ONLY),
      `Pi would ignore "${MANUAL_ONLY}"`,
      "write true or false, with no quotes",
    );
  }
  for (const key of frontmatter.fields.keys()) {
    if (SPECIFIED_KEYS.includes(key) || key === MANUAL_ONLY) continue;
    const message = `"${key}" is not in the Agent Skills specification, and its validator rejects it`;
    const meant = closestWord(key, [...SPECIFIED_KEYS, MANUAL_ONLY]);
    yield warning("skill", at(key), message, meant ? `did you mean "${meant}"?` : 'move it under "metadata"');
  }
}

/** The Agent Skills specification. A Claude Code plugin's skills follow looser rules of their own. */
export function* checkSkill({ path, plugin }: Resource, root: string): Generator<Finding> {
  const text = readResourceText(path);
  const frontmatter = readFrontmatter(text);
  const values = yield* compareWithYaml(path, frontmatter);
  yield* checkLinks(path, text);
  if (plugin) return;
  if (basename(path) !== "SKILL.md") {
    const message = "other agents, Pi among them, may not find a skill that is not in a SKILL.md";
    const hint = isSkillFile(path) ? "rename it to SKILL.md" : `move it to ${basename(path, ".md")}/SKILL.md`;
    yield warning("skill", { path }, message, hint);
  }
  yield* checkSkillName(path, frontmatter, dirname(path) === root);
  yield* checkFields(path, frontmatter, values);
  if (!frontmatter.body.trim())
    yield warning("skill", { path }, "the skill has no instructions", "write them below the frontmatter");
  if (frontmatter.body.split("\n").length > ADVISED_LINES) {
    const hint = "move the detail into files that it refers to";
    yield warning("skill", { path }, `the skill is longer than ${ADVISED_LINES} lines`, hint);
  }
}
