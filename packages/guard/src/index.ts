import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { requireConfig, statIfPresent } from "pier-agent";
import { registerGuardedBash } from "./bash.ts";
import { withoutSecrets } from "./boundary/credentials.ts";
import { type Command, type Confinement, confine } from "./confine.ts";
import { registerGuardedFileTools } from "./file-tools.ts";
import { enforceLimits } from "./limits/enforce.ts";
import { describePolicy, loadPolicy, type Policy } from "./policy.ts";
import { reportRehearsals } from "./rehearsal/report.ts";
import { describeRule } from "./rules.ts";
import { MODES } from "./schema.ts";
import { screenCalls } from "./screen.ts";
import { openWorkspace, type Workspace } from "./workspace.ts";

/** Another package emits this to have the guard confine a command of its own. */
interface SandboxRequest {
  confine?(command: Command, ctx: ExtensionContext): Promise<Confinement>;
}

function briefModel(policy: Policy): string {
  const sandbox =
    "Each command gets an empty /tmp, so open saved output with read. Its background processes end with it. " +
    "Credential files, and variables named like secrets, are withheld.";
  return [
    describePolicy(policy),
    policy.mode !== "full" && sandbox,
    "When a call is refused, do not look for a way around: say what you needed.",
  ]
    .filter(Boolean)
    .join(" ");
}

async function describeStatus({ policy, sandbox }: Workspace, ctx: ExtensionContext): Promise<string> {
  const found = policy.mode === "full" ? { missing: "not used in full mode" } : await sandbox();
  const limits = Object.entries(policy.limits).map(([name, limit]) => `${name} ${limit === Infinity ? "off" : limit}`);
  const passed = policy.mode === "full" ? process.env : await withoutSecrets(process.env, policy.passEnv, ctx);
  const withheld = Object.keys(process.env).filter((name) => !(name in passed));
  const hidden = [...policy.hidden.filter((path) => statIfPresent(path)), ...withheld.map((name) => `$${name}`)];
  return [
    `Mode: ${policy.mode}${policy.rehearse ? ", as a rehearsal" : ""}. ${describePolicy(policy)}`,
    `Sandbox: ${"program" in found ? found.program : found.missing}`,
    `Hidden: ${hidden.join(", ") || "nothing"}`,
    `Rules: ${policy.rules.flat().map(describeRule).join("; ") || "none"}`,
    `Limits: ${limits.join(", ")}`,
  ].join("\n");
}

function activate(pi: ExtensionAPI, ctx: ExtensionContext): Workspace {
  const policy = loadPolicy({ mode: pi.getFlag("guard"), rehearse: pi.getFlag("rehearse") === true }, ctx);
  const workspace = openWorkspace(pi, policy, ctx.cwd);
  registerGuardedBash(pi, workspace, ctx.cwd);
  registerGuardedFileTools(pi, workspace, ctx.cwd);
  enforceLimits(pi, policy.limits, ctx);
  if (workspace.rehearsal) reportRehearsals(pi, workspace.rehearsal, policy.project, ctx);
  pi.on("session_shutdown", workspace.close);
  for (const warning of policy.warnings) ctx.ui.notify(warning, "warning");
  ctx.ui.setStatus("guard", `guard: ${policy.rehearse ? "rehearsal" : policy.mode}`);
  return workspace;
}

export default function guard(pi: ExtensionAPI): void {
  const workspace = requireConfig(pi, (ctx) => activate(pi, ctx));

  pi.registerFlag("guard", { type: "string", description: `The guard's mode for this run: ${MODES.join(", ")}` });
  pi.registerFlag("rehearse", { type: "boolean", description: "Record what the run would change, and change nothing" });
  pi.registerCommand("guard", {
    description: "Show what the agent is allowed to do",
    handler: async (_args, ctx) => ctx.ui.notify(await describeStatus(workspace(), ctx)),
  });

  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    const brief = briefModel(workspace().policy);
    // Once an extension has replaced the whole prompt, sections are left out.
    if (options.forceSystemPrompt === undefined) options.sections.guard = brief;
    else options.forceSystemPrompt += `\n\n${brief}`;
  });

  screenCalls(pi, workspace);
  pi.events.on("guard:sandbox", (request) => {
    (request as SandboxRequest).confine = (command, ctx) => confine(workspace(), command, ctx);
  });
}
