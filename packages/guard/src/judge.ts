import { homedir } from "node:os";
import { basename, join, relative } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isInside, resolvePath, resolveToolPath } from "pier-agent";
import { type Boundary, isHidden, objectToRead, objectToWrite } from "./boundary/boundary.ts";
import { traceLinks } from "./boundary/links.ts";
import { READERS, WRITERS } from "./file-tools.ts";
import { type Call, findGap, type Gap } from "./gaps.ts";
import type { Policy } from "./policy.ts";
import { argumentSubjects, commandSubjects, describeRule, findRule, type Subject } from "./rules.ts";
import type { Workspace } from "./workspace.ts";

const MAX_PATH_LENGTH = 4096;

/** `skip` is for what a rehearsal cannot act out. */
export type Verdict = { action: "allow" } | ({ action: "deny" | "ask" | "skip" } & Gap);

/** A path is judged both as it was given and as where it leads. */
function pathSubjects(path: string, boundary: Boundary, { roots }: Policy): Subject[] {
  return [path, traceLinks(path, boundary.locate).real].map((name) => {
    const fromRoots = roots.filter((root) => isInside(root, name)).map((root) => relative(root, name));
    const fromHome = isInside(homedir(), name) ? [join("~", relative(homedir(), name))] : [];
    return { spellings: [name, basename(name), ...fromHome, ...fromRoots, ...fromRoots.map((rest) => `./${rest}`)] };
  });
}

/** Another extension's tool runs outside the sandbox, so nothing else keeps it from a hidden file that it is given. */
function objectToArguments(subjects: Subject[], boundary: Boundary, cwd: string): string | undefined {
  const hidden = subjects
    .flatMap(({ spellings }) => spellings)
    .find((text) => text.length <= MAX_PATH_LENGTH && isHidden(boundary, resolvePath(text, cwd)));
  return hidden && `${hidden} is hidden from the agent.`;
}

function inspect(
  { toolName, input }: Call,
  workspace: Workspace,
  cwd: string,
): { subjects: Subject[]; objection?: string } {
  if (toolName === "bash") return { subjects: commandSubjects(String(input.command)) };
  const boundary = workspace.boundary();
  if (![...READERS, ...WRITERS].includes(toolName)) {
    const subjects = argumentSubjects(input);
    return { subjects, objection: objectToArguments(subjects, boundary, cwd) };
  }
  const path = resolveToolPath(String(input.path ?? "."), cwd);
  const subjects = pathSubjects(path, boundary, workspace.policy);
  if (WRITERS.includes(toolName)) return { subjects, objection: objectToWrite(boundary, path) };
  return { subjects, objection: toolName === "read" || toolName === "grep" ? objectToRead(boundary, path) : undefined };
}

export async function judge(pi: ExtensionAPI, call: Call, workspace: Workspace, cwd: string): Promise<Verdict> {
  const { policy } = workspace;
  const { subjects, objection } = inspect(call, workspace, cwd);
  if (objection) return { action: "deny", why: objection };
  const rule = findRule(policy.rules, call.toolName, subjects);
  const byRule = rule && `The rule "${describeRule(rule)}" applies.${rule.reason ? ` ${rule.reason}` : ""}`;
  if (byRule && rule.action === "deny") return { action: "deny", why: byRule };
  const isAllowedByUser = findRule(policy.userRules, call.toolName, subjects)?.action === "allow";
  const gap = await findGap(pi, call, workspace, isAllowedByUser);
  if (gap && policy.rehearse) return { action: "skip", ...gap };
  if (byRule && rule.action === "ask") return { action: "ask", why: [byRule, gap?.why].filter(Boolean).join(" ") };
  return gap ? { action: "ask", ...gap } : { action: "allow" };
}
