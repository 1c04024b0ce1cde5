import { reportFailure } from "./lifetime.ts";
import type { Extension, ExtensionContext, ExtensionUIContext, ProjectTrustEventResult } from "./types.ts";

/** There is no session yet, so this is all that a `project_trust` handler gets. */
export interface ProjectTrustContext extends Pick<ExtensionContext, "cwd" | "mode" | "hasUI"> {
  ui: Pick<ExtensionUIContext, "select" | "confirm" | "input" | "notify">;
}

/** The first yes or no. A handler that throws has not decided. */
export async function askExtensionsAboutTrust(
  extensions: readonly Extension[],
  ctx: ProjectTrustContext,
): Promise<ProjectTrustEventResult | undefined> {
  for (const extension of extensions) {
    for (const handler of extension.handlers.get("project_trust") ?? []) {
      try {
        const event = { type: "project_trust", cwd: ctx.cwd };
        const answer = (await handler(event, ctx as ExtensionContext)) as ProjectTrustEventResult | undefined;
        if (answer?.trusted === "yes" || answer?.trusted === "no") return answer;
      } catch (error) {
        reportFailure(extension, "project_trust", error);
      }
    }
  }
  return undefined;
}
