import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const ACTIONS = ["run", "status", "approve", "repeat", "skip", "reset", "stop", "list"];

export default function workflow(pi: ExtensionAPI): void {
  let current: { controller: AbortController; finished: Promise<void> } | undefined;

  async function stop(abortAgent: () => void): Promise<void> {
    if (!current) return;
    current.controller.abort();
    abortAgent();
    await current.finished;
  }

  pi.on("session_shutdown", (_, ctx) => stop(ctx.abort));
  pi.registerCommand("workflow", {
    description: "List, run or resume workflows",
    getArgumentCompletions: (prefix) =>
      ACTIONS.filter((name) => name.startsWith(prefix)).map((name) => ({ value: name, label: name })),
    async handler(args, ctx) {
      if (args.trim() === "stop") return current ? stop(ctx.abort) : ctx.ui.notify("No workflow is running.");
      // Its steps would be mixed into the same conversation.
      if (current) return ctx.ui.notify("A workflow is running. Wait for it, or use /workflow stop.", "warning");
      const controller = new AbortController();
      // Loaded here, so that YAML and schemas cost nothing in a session that runs no workflow.
      const finished = import("./commands.ts").then(({ handleCommand }) =>
        handleCommand({ pi, ctx, signal: controller.signal }, args),
      );
      current = { controller, finished };
      await finished.finally(() => {
        current = undefined;
      });
    },
  });
}
