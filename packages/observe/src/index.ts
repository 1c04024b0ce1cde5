import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { auditToolCalls } from "./audit.ts";
import { type Config, MAX_PORT, readConfig } from "./config.ts";

const PORT_FLAG = "metrics-port";

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new Error(`--${PORT_FLAG} must be a number from 0 to ${MAX_PORT}`);
}

export default function (pi: ExtensionAPI): void {
  // A fault in the user's file stops the package from loading, and with it an unattended run.
  readConfig({ cwd: process.cwd(), isProjectTrusted: () => false });
  let config: Config | undefined;
  const configOf = (ctx: ExtensionContext): Config => (config ??= readConfig(ctx));

  auditToolCalls(pi, configOf);

  pi.registerFlag(PORT_FLAG, { type: "string", description: "serve Prometheus metrics on this port of 127.0.0.1" });
  pi.on("session_start", async (_event, ctx) => {
    const flag = pi.getFlag(PORT_FLAG);
    const { metricsPort } = configOf(ctx);
    const port = typeof flag === "string" ? parsePort(flag) : metricsPort;
    if (port === undefined) return;
    const { serveMetrics } = await import("./metrics.ts");
    const address = await serveMetrics(pi, port).catch((error) => {
      throw new Error(`cannot serve metrics (${error.message}); choose another port with --${PORT_FLAG}`);
    });
    ctx.ui.notify(`Metrics are at ${address}`);
  });

  pi.registerCommand("trace", {
    description: "Write this run as a timeline to step through in a browser",
    async handler(target, ctx) {
      const { writeTrace } = await import("./trace/write.ts");
      ctx.ui.notify(`Wrote the trace to ${await writeTrace(ctx, target.trim(), configOf(ctx))}`);
    },
  });
}
