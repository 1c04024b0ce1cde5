import type { Skill } from "../resources.ts";
import { escapeXml } from "./xml.ts";

export interface ParsedSkillBlock {
  name: string;
  location: string;
  content: string;
  userMessage: string | undefined;
}

/** The message that `/skill:name request` becomes. Pi uses the same tag, so both can fold it in a transcript. */
export function formatSkillBlock(skill: Skill, body: string, request: string): string {
  const opening = `<skill name="${escapeXml(skill.name)}" location="${escapeXml(skill.filePath)}">`;
  const block = `${opening}\nRelative paths in this skill start at ${skill.baseDir}.\n\n${body.trim()}\n</skill>`;
  return request ? `${block}\n\n${request}` : block;
}

export function parseSkillBlock(text: string): ParsedSkillBlock | null {
  const match = /^<skill name="([^"]+)" location="([^"]+)">\n(.*?)\n<\/skill>(?:\n\n(.+))?$/s.exec(text);
  if (!match) return null;
  const [, name = "", location = "", content = "", request] = match;
  return { name, location, content, userMessage: request?.trim() || undefined };
}
