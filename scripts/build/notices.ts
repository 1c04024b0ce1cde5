import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RolldownOutput } from "rolldown";
import { distDir } from "./places.ts";

const PACKAGE_FOLDER = /^.*node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/;

function noticeOf(dir: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  const files = readdirSync(dir).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name}@${version} (${license})`, ...files.map((file) => readFileSync(join(dir, file), "utf8").trim())].join(
    "\n\n",
  );
}

/** Bundling copies these libraries, and their licences ask that the notice goes with the copy. */
export function writeNotices({ output }: RolldownOutput): void {
  const ids = output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
  const folders = new Set(ids.flatMap((id) => (id.startsWith("\0") ? [] : (PACKAGE_FOLDER.exec(id) ?? []))));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  writeFileSync(join(distDir, "THIRD-PARTY-NOTICES.txt"), `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
