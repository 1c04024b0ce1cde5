import { basename, dirname } from "node:path";
import type { Skill } from "../resources.ts";
import { escapeXml, tagged } from "./xml.ts";

/** About 12,000 tokens, which are paid for on every request. */
const SKILL_BUDGET_CHARS = 40_000;

function describe({ name, description, filePath }: Skill): string {
  const fields = Object.entries({ name, description, location: filePath });
  return ["<skill>", ...fields.map(([tag, text]) => `  <${tag}>${escapeXml(text)}</${tag}>`), "</skill>"].join("\n");
}

/** Skills in folders of their own names share one line, which is enough to find each file. */
function listNames(skills: Skill[]): string {
  const namesByLocation = new Map<string, string[]>();
  for (const { name, filePath } of skills) {
    const folder = dirname(filePath);
    const location = basename(folder) === name ? `${dirname(folder)}/NAME/${basename(filePath)}` : filePath;
    const names = namesByLocation.get(location) ?? [];
    names.push(name);
    namesByLocation.set(location, names);
  }
  return [...namesByLocation].map(([location, names]) => escapeXml(`${location}: ${names.join(", ")}`)).join("\n");
}

/** The full list, or undefined if it would pass the budget. */
function describeAll(skills: Skill[]): string | undefined {
  let listing = "";
  for (const skill of skills) {
    listing += `${describe(skill)}\n`;
    if (listing.length > SKILL_BUDGET_CHARS) return undefined;
  }
  return listing.trimEnd();
}

export function formatSkillsForPrompt(skills: Skill[], reader = "read"): string {
  const offered = skills.filter((skill) => !skill.disableModelInvocation);
  if (offered.length === 0) return "";
  const listing = describeAll(offered);
  return [
    `Skills are instructions for particular tasks. When one fits, open its file with ${reader} and follow it.`,
    "Relative paths in a skill start at the folder of its file.",
    ...(listing ? [] : [`There are too many skills (${offered.length}) to describe, so only their names are listed.`]),
    tagged("available_skills", listing ?? listNames(offered)),
  ].join("\n");
}
