import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { PierError, parseCommandArgs, reportFault, requireConfig } from "pier-agent";
import { auditToolCalls } from "./audit.ts";
import { type Config, MAX_PORT, readConfig } from "./config.ts";

const PORT_FLAG = "metrics-port";

function applyFlag(config: Config, port: unknown): Config {
  if (typeof port !== "string") return config;
  if (/^\d+$/.test(port) && Number(port) <= MAX_PORT) return { ...config, metricsPort: Number(port) };
  throw new PierError("BAD_PORT", `--${PORT_FLAG} must be a number from 0 to ${MAX_PORT}`);
}

export default function (pi: ExtensionAPI): void {
  let port: number | undefined;
  const configOf = requireConfig(pi, (ctx) => {
    const config = applyFlag(readConfig(ctx), pi.getFlag(PORT_FLAG));
    port = config.metricsPort;
    return config;
  });
  auditToolCalls(pi, configOf);

  pi.registerFlag(PORT_FLAG, { type: "string", description: "serve Prometheus metrics on this port of 127.0.0.1" });
  pi.on("session_start", async (_event, ctx) => {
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
      await writeTrace(ctx, parseCommandArgs(target).join(" "), configOf()).then(
        (path) => ctx.ui.notify(`Wrote the trace to ${path}`),
        (error) => reportFault(ctx, error),
      );
    },
  });
}
