import { homedir } from "node:os";
import { basename, join, relative } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, resolvePath, resolveToolPath, visibleText } from "pier-agent";
import { type Boundary, isHidden, objectToRead, objectToWrite } from "./boundary/boundary.ts";
import { traceLinks } from "./boundary/links.ts";
import { READERS, WRITERS } from "./file-tools.ts";
import { describePolicy, type Policy } from "./policy.ts";
import { describeCall } from "./records.ts";
import { argumentSubjects, commandSubjects, describeRule, findRule, rulesFor, type Subject } from "./rules.ts";
import type { Workspace } from "./workspace.ts";

const MAX_PATH_LENGTH = 4096;

export interface Call {
  toolName: string;
  input: Record<string, unknown>;
}

/** `skip` is for what a rehearsal cannot act out. */
type Verdict = { action: "allow" } | { action: "deny" | "ask" | "skip"; why: string };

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

/** Why the guard cannot hold this tool to the policy, if so. */
async function findGap(
  pi: ExtensionAPI,
  toolName: string,
  workspace: Workspace,
  isAllowedByRule: boolean,
): Promise<string | undefined> {
  const { mode, rehearse } = workspace.policy;
  if (mode === "full") return undefined;
  const tool = pi.getAllTools().find(({ name }) => name === toolName);
  const source = tool?.sourceInfo.path ?? "";
  const isOurs = source.startsWith("/") && isInside(realPath(import.meta.dirname), realPath(source));
  if (toolName === "bash") {
    const sandbox = isOurs ? await workspace.sandbox() : { missing: `${source} has replaced the guard's bash` };
    return "missing" in sandbox ? `There is no sandbox for this command: ${sandbox.missing}.` : undefined;
  }
  if (isOurs || tool?.annotations?.readOnlyHint) return undefined;
  const isTolerated = !rehearse && (mode === "workspace" || isAllowedByRule);
  return isTolerated ? undefined : `${toolName} runs outside the sandbox and does not declare itself read-only.`;
}

async function judge(pi: ExtensionAPI, call: Call, workspace: Workspace, cwd: string): Promise<Verdict> {
  const { policy } = workspace;
  const { subjects, objection } = inspect(call, workspace, cwd);
  if (objection) return { action: "deny", why: objection };
  const rule = findRule(policy.rules, call.toolName, subjects);
  const byRule = rule && `The rule "${describeRule(rule)}" applies.${rule.reason ? ` ${rule.reason}` : ""}`;
  if (byRule && rule.action === "deny") return { action: "deny", why: byRule };
  const isAllowedByUser = findRule(policy.userRules, call.toolName, subjects)?.action === "allow";
  const gap = await findGap(pi, call.toolName, workspace, isAllowedByUser);
  if (gap && policy.rehearse) return { action: "skip", why: gap };
  const why = [rule?.action === "ask" && byRule, gap].filter(Boolean).join(" ");
  return why ? { action: "ask", why } : { action: "allow" };
}

function describeAllowed({ policy }: Workspace, toolName: string): string {
  const rules = rulesFor(policy.rules.flat(), toolName).map(describeRule);
  return `${describePolicy(policy)}${rules.length > 0 ? ` The rules for ${toolName}, in order: ${rules.join("; ")}.` : ""}`;
}

/** Why the call may not go ahead, in words for the model. Undefined when it may. */
export async function screenCall(
  pi: ExtensionAPI,
  call: Call,
  workspace: Workspace,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const verdict = await judge(pi, call, workspace, ctx.cwd);
  if (verdict.action === "allow") return undefined;
  if (verdict.action === "skip") {
    workspace.rehearsal?.skipped.push(describeCall(call.toolName, call.input));
    return `This is a rehearsal, so the call was recorded and not made. ${verdict.why} Go on as far as you can without its result.`;
  }
  let { why } = verdict;
  if (verdict.action === "ask") {
    const shown = call.toolName === "bash" ? String(call.input.command) : JSON.stringify(call.input, null, 2);
    const question = visibleText(`${shown}\n\n${why}`);
    if (ctx.hasUI && (await ctx.ui.confirm(`Allow this ${call.toolName} call?`, question, { signal: ctx.signal })))
      return undefined;
    why += ctx.hasUI ? " The user declined." : " It needs approval, and nobody is there to ask.";
  }
  return `Refused by guard: ${why}\nWhat is allowed: ${describeAllowed(workspace, call.toolName)}`;
}
