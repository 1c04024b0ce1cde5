import { reportFailure } from "./lifetime.ts";
import type { Extension, ExtensionContext, ProjectTrustContext, ProjectTrustEventResult } from "./types.ts";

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
