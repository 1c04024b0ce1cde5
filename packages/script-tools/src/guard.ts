import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isInside, realPath } from "pier-agent";
import type { ScriptTool } from "./catalog.ts";

/* This package's side of the events that the `guard` package offers. */

export interface Confinement {
  launcher: string[];
  explanation: string;
  finish(): { remarks: string[]; wasUndone: boolean };
}

type Confine = (
  command: { text: string; cwd: string; network?: boolean },
  ctx: ExtensionContext,
) => Promise<Confinement>;

/** Undefined when the guard is not loaded. */
export function findGuard(pi: ExtensionAPI): Confine | undefined {
  const request: { confine?: Confine } = {};
  pi.events.emit("guard:sandbox", request);
  return request.confine;
}

/** With these keys a project's tool could take the secrets that the guard withholds, or act before the sandbox does. */
function reachOf({ scope, sandbox, env, inheritEnv, secrets }: ScriptTool): string | undefined {
  if (scope === "project" && (env || inheritEnv || secrets)) return undefined;
  return sandbox === false ? "granted" : "sandbox";
}

export function answerGuard(pi: ExtensionAPI, toolNamed: (name: string) => ScriptTool | undefined): void {
  pi.events.on("guard:reach", (data) => {
    const question = data as { toolName: string; source: string; reach?: string };
    const tool = toolNamed(question.toolName);
    // Another extension may have taken the name since.
    if (tool && isInside(realPath(import.meta.dirname), realPath(question.source))) question.reach = reachOf(tool);
  });
}
