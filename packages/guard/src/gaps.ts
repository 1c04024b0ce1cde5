import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isInside, realPath } from "pier-agent";
import { matchesWildcard } from "./rules.ts";
import type { Workspace } from "./workspace.ts";

export interface Call {
  toolName: string;
  input: Record<string, unknown>;
}

/**
 * What a package may answer about a call of its tool. `conversation`: it changes nothing else. `sandbox`: it runs
 * through `guard:sandbox`. `granted`: it changes only what the user set it up to change.
 */
type Reach = "conversation" | "sandbox" | "granted";

/** Why the guard cannot hold a call to the policy. */
export interface Gap {
  why: string;
  /** The line of guard.yaml with which the user would accept that. */
  remedy?: string;
}

function askReach(pi: ExtensionAPI, { toolName, input }: Call, source: string): Reach | undefined {
  const question = { toolName, input, source, reach: undefined };
  pi.events.emit("guard:reach", question);
  return question.reach;
}

async function checkSandbox({ sandbox }: Workspace): Promise<Gap | undefined> {
  const found = await sandbox();
  return "missing" in found ? { why: `There is no sandbox for this command: ${found.missing}.` } : undefined;
}

export async function findGap(
  pi: ExtensionAPI,
  call: Call,
  workspace: Workspace,
  isAllowedByRule: boolean,
): Promise<Gap | undefined> {
  const { mode, rehearse, readOnlyTools } = workspace.policy;
  const { toolName } = call;
  if (mode === "full") return undefined;
  const tool = pi.getAllTools().find(({ name }) => name === toolName);
  const source = tool?.sourceInfo.path ?? "";
  const isOurs = source.startsWith("/") && isInside(realPath(import.meta.dirname), realPath(source));
  if (toolName === "bash")
    return isOurs ? checkSandbox(workspace) : { why: `${source} has replaced the guard's bash.` };
  if (isOurs || tool?.annotations?.readOnlyHint) return undefined;
  if (readOnlyTools.some((pattern) => matchesWildcard(pattern, toolName))) return undefined;

  const reach = askReach(pi, call, source);
  if (reach === "conversation" || (reach === "sandbox" && !(await checkSandbox(workspace)))) return undefined;
  // A rule that lets a tool do its work must not let it into a run that is to change nothing.
  const mayChange = mode === "workspace" && !rehearse;
  if (mayChange && (isAllowedByRule || reach === "granted")) return undefined;
  return {
    why: `The guard cannot confine ${toolName}, which does not declare itself read-only.`,
    remedy: mayChange ? `rules: [{ action: allow, tool: ${toolName} }]` : `readOnlyTools: [${toolName}]`,
  };
}
