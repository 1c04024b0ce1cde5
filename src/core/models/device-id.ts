import { randomUUID } from "node:crypto";
import { readTextIfPresent, writeFileAtomic } from "../../base/files.ts";
import { statePath } from "../../base/paths.ts";

/** A random name for this installation, made when a sign-in first asks for one, as ChatGPT's does. */
export function getDeviceId(agentDir: string): string {
  const path = statePath(agentDir, "device-id");
  const saved = readTextIfPresent(path)?.trim();
  if (saved) return saved;
  const id = randomUUID();
  writeFileAtomic(path, `${id}\n`);
  return id;
}
