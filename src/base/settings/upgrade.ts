import { isJsonObject, type JsonObject } from "../jsonc.ts";
import { mergeSettings } from "./merge.ts";

/** Reads the keys of Pi's earlier releases under their present names. The file itself is left as it is. */
export function upgradeSettings({ skills, ...rest }: JsonObject): JsonObject {
  const { queueMode, websockets, retry } = rest;
  const maxRetryDelayMs = isJsonObject(retry) ? retry.maxDelayMs : undefined;
  const renamed = {
    ...(queueMode !== undefined && { steeringMode: queueMode }),
    ...(typeof websockets === "boolean" && { transport: websockets ? "websocket" : "sse" }),
    ...(maxRetryDelayMs !== undefined && { retry: { provider: { maxRetryDelayMs } } }),
  };
  const lists = isJsonObject(skills)
    ? { skills: skills.customDirectories, enableSkillCommands: skills.enableSkillCommands }
    : { skills };
  return [lists, rest].reduce(mergeSettings, renamed);
}
