import { once } from "node:events";
import { mkdirSync } from "node:fs";
import type { IncomingMessage, RequestListener, Server } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { errorMessage, PierError } from "../../base/errors.ts";
import { resolveTemporary } from "../installed.ts";
import { readNpmConfig, registryFor } from "../npm/config.ts";
import { overrideRegistry } from "../npm/override.ts";
import type { PackageContext } from "../types.ts";
import { isLoopback, type ServeOptions, verdaccioConfig } from "./config.ts";

/** The last release that runs on Node 20. */
const VERDACCIO = "npm:verdaccio@6.8.0";

interface Verdaccio {
  runServer(config: object): Promise<Server>;
}

async function loadVerdaccio(context: PackageContext, { host, port, upstream }: ServeOptions): Promise<Verdaccio> {
  const configured = new URL(registryFor(readNpmConfig()));
  // Once npm is pointed at this registry, Verdaccio cannot come from there: it is not running yet.
  if (Number(configured.port) === port && (isLoopback(configured.hostname) || configured.hostname === host)) {
    overrideRegistry(upstream ?? registryFor({}));
  }
  const [installed] = (await resolveTemporary(context, VERDACCIO)).packages;
  if (!installed) throw new Error(`${VERDACCIO} was not installed`);
  return createRequire(join(installed.root, "package.json"))(installed.root);
}

/** A web page that the user visits can reach a loopback port, by its address or by pointing its own name at it. */
function comesFromAnotherSite({ headers: { host = "", origin } }: IncomingMessage): boolean {
  return !isLoopback(host.replace(/:\d+$/, "")) || (origin !== undefined && origin !== `http://${host}`);
}

/** Verdaccio allows every origin, which with open sign-up would let any web page publish. */
function refuseOtherSites(server: Server): void {
  const handlers = server.listeners("request") as RequestListener[];
  server.removeAllListeners("request").on("request", (request, response) => {
    if (comesFromAnotherSite(request)) response.writeHead(403).end("This registry answers only to localhost.\n");
    else for (const handle of handlers) handle(request, response);
  });
}

/** Starts Verdaccio in this process, fetching it into the store the first time. */
export async function serveRegistry(
  context: PackageContext,
  options: ServeOptions,
): Promise<{ server: Server; url: string }> {
  const { dir, host, port, signup } = options;
  const { runServer } = await loadVerdaccio(context, options);
  // It holds the password hashes and the key that signs tokens.
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const server = await runServer(verdaccioConfig(options));
  if (signup && isLoopback(host)) refuseOtherSites(server);
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    throw new PierError("CANNOT_LISTEN", `the registry cannot listen on ${host}:${port}`, {
      detail: errorMessage(cause),
      hint: "choose another --port or --host; --port 0 takes any free port",
    });
  });
  return {
    server,
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/`,
  };
}
