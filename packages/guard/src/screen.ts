import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { visibleText } from "pier-agent";
import type { Call, Gap } from "./gaps.ts";
import { judge } from "./judge.ts";
import { describePolicy } from "./policy.ts";
import { describeCall } from "./records.ts";
import { describeRule, rulesFor } from "./rules.ts";
import type { Workspace } from "./workspace.ts";

const ONCE = "Yes, this call";
const ALWAYS = "Yes, every call of this tool in this session";

function describeAllowed({ policy }: Workspace, toolName: string): string {
  const rules = rulesFor(policy.rules.flat(), toolName).map(describeRule);
  return `${describePolicy(policy)}${rules.length > 0 ? ` The rules for ${toolName}, in order: ${rules.join("; ")}.` : ""}`;
}

/** Carries out the verdict on each call: lets it pass, asks the user, or tells the model why it was not made. */
export function screenCalls(pi: ExtensionAPI, workspaceOf: () => Workspace): void {
  const approvedTools = new Set<string>();
  const reportedTools = new Set<string>();

  async function obtainConsent(
    { toolName, input }: Call,
    { why, remedy }: Gap,
    ctx: ExtensionContext,
  ): Promise<boolean> {
    const title = `Allow this ${toolName} call?`;
    const shown = toolName === "bash" ? String(input.command) : JSON.stringify(input, null, 2);
    const question = visibleText(`${shown}\n\n${why}`);
    if (!remedy) return ctx.ui.confirm(title, question, { signal: ctx.signal });
    if (approvedTools.has(toolName)) return true;
    const answer = await ctx.ui.select(`${title}\n${question}`, ["No", ONCE, ALWAYS], { signal: ctx.signal });
    if (answer === ALWAYS) approvedTools.add(toolName);
    return answer === ONCE || answer === ALWAYS;
  }

  /** The refusal goes to the model, so whoever reads the run's output would not learn why a tool went unused. */
  function reportOnce(toolName: string, { why, remedy }: Gap, ctx: ExtensionContext): void {
    if (reportedTools.has(toolName)) return;
    reportedTools.add(toolName);
    const advice = remedy ? ` To let it run, add \`${remedy}\` to your guard.yaml.` : "";
    ctx.ui.notify(`A call of ${toolName} was refused, as nobody is there to ask. ${why}${advice}`, "warning");
  }

  pi.on("tool_call", async (call, ctx) => {
    const workspace = workspaceOf();
    const verdict = await judge(pi, call, workspace, ctx.cwd);
    if (verdict.action === "allow") return undefined;
    let { why } = verdict;
    if (verdict.action === "skip") {
      workspace.rehearsal?.skipped.push(describeCall(call.toolName, call.input));
      const reason = `This is a rehearsal, so the call was recorded and not made. ${why} Go on as far as you can without its result.`;
      return { block: true, reason };
    }
    if (verdict.action === "ask") {
      if (!ctx.hasUI) reportOnce(call.toolName, verdict, ctx);
      else if (await obtainConsent(call, verdict, ctx)) return undefined;
      why += ctx.hasUI ? " The user declined." : " It needs approval, and nobody is there to ask.";
    }
    return {
      block: true,
      reason: `Refused by guard: ${why}\nWhat is allowed: ${describeAllowed(workspace, call.toolName)}`,
    };
  });
}
