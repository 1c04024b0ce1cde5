import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { formatError } from "pier-agent";
import { registerGuardedBash } from "./bash.ts";
import { registerGuardedFileTools } from "./file-tools.ts";
import { screenCall } from "./judge.ts";
import { enforceLimits } from "./limits/enforce.ts";
import { describePolicy, loadPolicy, type Policy } from "./policy.ts";
import { reportRehearsal } from "./rehearsal/report.ts";
import { describeRule } from "./rules.ts";
import { MODES } from "./schema.ts";
import { openWorkspace, type Workspace } from "./workspace.ts";

function briefModel(policy: Policy): string {
  const sandbox =
    "Each command gets an empty /tmp, so open saved output with read. Its background processes end with it.";
  return [
    describePolicy(policy),
    policy.mode !== "full" && sandbox,
    "When a call is refused, do not look for a way around: say what you needed.",
  ]
    .filter(Boolean)
    .join(" ");
}

async function describeStatus({ policy, sandbox }: Workspace): Promise<string> {
  const found = policy.mode === "full" ? { missing: "not used in full mode" } : await sandbox();
  const limits = Object.entries(policy.limits).map(([name, limit]) => `${name} ${limit === Infinity ? "off" : limit}`);
  return [
    `Mode: ${policy.mode}${policy.rehearse ? ", as a rehearsal" : ""}. ${describePolicy(policy)}`,
    `Sandbox: ${"program" in found ? found.program : found.missing}`,
    `Rules: ${policy.rules.flat().map(describeRule).join("; ") || "none"}`,
    `Limits: ${limits.join(", ")}`,
  ].join("\n");
}

function activate(pi: ExtensionAPI, ctx: ExtensionContext): Workspace {
  const policy = loadPolicy({ mode: pi.getFlag("guard"), rehearse: pi.getFlag("rehearse") === true }, ctx);
  const workspace = openWorkspace(pi, policy, ctx.cwd);
  registerGuardedBash(pi, workspace, ctx.cwd);
  registerGuardedFileTools(pi, workspace, ctx.cwd);
  enforceLimits(pi, policy.limits);
  for (const warning of policy.warnings) ctx.ui.notify(warning, "warning");
  ctx.ui.setStatus("guard", `guard: ${policy.rehearse ? "rehearsal" : policy.mode}`);
  return workspace;
}

export default function guard(pi: ExtensionAPI): void {
  // Until the configuration has been read without a fault, nothing is allowed.
  let workspace: Workspace | undefined;
  let fault = "the guard has not started";

  pi.registerFlag("guard", { type: "string", description: `The guard's mode for this run: ${MODES.join(", ")}` });
  pi.registerFlag("rehearse", { type: "boolean", description: "Record what the run would change, and change nothing" });
  pi.registerCommand("guard", {
    description: "Show what the agent is allowed to do",
    handler: async (_args, ctx) =>
      ctx.ui.notify(workspace ? await describeStatus(workspace) : fault, workspace ? "info" : "error"),
  });

  pi.on("session_start", (_event, ctx) => {
    try {
      workspace = activate(pi, ctx);
    } catch (error) {
      fault = formatError(error).replace(/^error: /, "");
      ctx.setExitCode(1);
      ctx.ui.notify(fault, "error");
    }
  });

  pi.on("input", (_event, ctx) => {
    if (workspace) return undefined;
    ctx.ui.notify(ctx.hasUI ? `${fault}\n  Then run /reload.` : fault, "error");
    return { action: "handled" } as const;
  });

  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    if (workspace) systemPromptOptions.sections.guard = briefModel(workspace.policy);
  });

  pi.on("tool_call", async (call, ctx) => {
    const reason = workspace ? await screenCall(pi, call, workspace, ctx) : `Refused by guard: ${fault}`;
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("agent_settled", (_event, ctx) => {
    if (workspace?.rehearsal)
      ctx.ui.notify(reportRehearsal(workspace.rehearsal.copy, workspace.policy.project, workspace.rehearsal), "info");
  });

  pi.on("session_shutdown", () => workspace?.close());
}
