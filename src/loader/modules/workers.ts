import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type * as Threads from "node:worker_threads";
import { realPath, statIfPresent } from "../../base/files.ts";
import { getPackageDir } from "../../base/paths.ts";
import { needsHost } from "./graph.ts";

function workerFile(target: string | URL, options: Threads.WorkerOptions): string | undefined {
  if (options.eval || (typeof target !== "string" && target.protocol !== "file:")) return undefined;
  const path = typeof target === "string" ? resolve(target) : fileURLToPath(target);
  return statIfPresent(path)?.isFile() ? realPath(path) : undefined;
}

/** `node:worker_threads`, where a worker that Node could not run by itself starts through this loader. */
export function workerThreads(agentDir: string): typeof Threads {
  const threads = process.getBuiltinModule("worker_threads");
  const Worker = new Proxy(threads.Worker, {
    construct(base, [target, options = {}], subclass) {
      const file = workerFile(target, options);
      if (!file || !needsHost(file, agentDir)) return Reflect.construct(base, [target, options], subclass);
      const runtime = JSON.stringify(join(getPackageDir(), "dist", "runtime.cjs"));
      const start = `require(${runtime}).loadEntry("extension-worker").runWorker(...${JSON.stringify([file, agentDir])})`;
      return Reflect.construct(base, [start, { ...options, eval: true }], subclass);
    },
  });
  return { ...threads, Worker };
}
