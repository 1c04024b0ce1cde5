import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { PierError, resolvePath } from "pier-agent";
import { type Config, stateFile } from "../config.ts";
import { createRedactor } from "../secrets.ts";
import { renderTrace } from "./page.ts";
import { toSteps } from "./steps.ts";

/** Writes the current branch as a page, at `target` or in the agent folder, and returns its path. */
export async function writeTrace(ctx: ExtensionContext, target: string, config: Config): Promise<string> {
  if (target && !/\.html?$/i.test(target)) throw new PierError("BAD_USAGE", "the file's name must end in .html");
  const session = ctx.sessionManager;
  const redact = await createRedactor(ctx, config.secretVariables);
  const steps = toSteps(session.getBranch(), redact);
  if (steps.length === 0)
    throw new PierError("NO_RUN", "nothing has happened in this session", {
      hint: "`pi -c -p /trace` traces the last one",
    });
  const path = target
    ? resolvePath(target, ctx.cwd)
    : stateFile("traces", `${encodeURIComponent(session.getSessionId())}.html`);
  const title = redact.data(session.getSessionName() ?? `Run in ${basename(ctx.cwd)}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, renderTrace(title, steps), { mode: 0o600 });
  return path;
}
