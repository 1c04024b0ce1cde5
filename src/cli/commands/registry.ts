import { once } from "node:events";
import { join } from "node:path";
import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { getAgentDir, resolvePath, shortenPath, statePath } from "../../base/paths.ts";
import { plural } from "../../base/quantities.ts";
import { isLoopback, type ServeOptions } from "../../registry/serve/config.ts";
import { findContext, parseInteger, parseWebAddress, registryOption } from "../find/context.ts";
import { withExamples } from "../help.ts";
import { note, print, printDiagnostics, styled } from "../output.ts";

type ServeFlags = Pick<ServeOptions, "host" | "port" | "private" | "upstream"> & {
  dir?: string;
  signup?: boolean;
  scope?: string[];
};

function announce(url: string, { dir, host, signup, upstream, ownScopes }: ServeOptions): void {
  const warn = (message: string): void => note(styled("yellow", "warning"), `: ${message}`);
  print("The registry is at ", styled("cyan", url));
  note(`  data     ${shortenPath(dir)}`);
  note(
    `  log in   npm login --registry ${url}`,
    styled("dim", signup ? "  (a new name makes an account)" : "  (sign-up is closed)"),
  );
  note(`  publish  pi publish --registry ${url}`);
  note(`  use      npm config set ${upstream ? "registry" : "@your-scope:registry"} ${url}`);
  if (!isLoopback(host)) warn("this is plain HTTP, so put a proxy with TLS in front of it");
  if (upstream && ownScopes.length === 0)
    warn("a public package can shadow one of yours with the same name; name your scope with --scope");
}

async function serve({ dir, signup, scope = [], ...flags }: ServeFlags): Promise<void> {
  const { serveRegistry } = await import("../../registry/serve/verdaccio.ts");
  const agentDir = getAgentDir();
  const options: ServeOptions = {
    ...flags,
    dir: dir ? resolvePath(dir) : statePath(agentDir, "registry"),
    signup: signup ?? isLoopback(flags.host),
    ownScopes: scope,
  };
  let hasSpoken = false;
  const onProgress = (message: string): void => {
    if (hasSpoken || !message.startsWith("Fetching")) return;
    note("Fetching Verdaccio into the store. This happens once.");
    hasSpoken = true;
  };
  const { server, url } = await serveRegistry({ agentDir, onProgress }, options);
  // Requests under way are finished first, so that a publish is never cut in half.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => server.close());
  announce(url, options);
  await once(server, "close");
}

function readSourceList(path: string): string[] {
  const lines = readText(resolvePath(path)).split(/[\r\n]/);
  return lines.map((line) => line.replace(/(^|\s)#.*/s, "").trim()).filter(Boolean);
}

async function index(
  named: string[],
  { out, from, title }: { out: string; from?: string; title: string },
): Promise<void> {
  const { buildGallery } = await import("../../registry/gallery/build.ts");
  const sources = [...named, ...(from ? readSourceList(from) : [])];
  if (from && sources.length === 0)
    throw new PierError("NO_SOURCES", `${from} names no package`, { hint: "write one source on each line" });
  const dir = resolvePath(out);
  const result = await buildGallery(findContext(), { dir, title, sources: sources.length > 0 ? sources : undefined });
  printDiagnostics(result.diagnostics);
  print(
    `${plural(result.packages, "package")} (${result.fetched} read, ${result.removed} removed): ${shortenPath(join(dir, "index.html"))}`,
  );
  if (result.diagnostics.some(({ type }) => type === "error")) process.exitCode = 1;
}

export function define(command: Command): void {
  const serveCommand = command
    .command("serve")
    .description("Run a Verdaccio registry for a team")
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--port <port>", "the port; 0 takes any free one", parseInteger(0, 65_535), 4873)
    .option("--dir <dir>", "where packages and accounts are kept (default: pier/registry in the agent folder)")
    .option("--private", "need a login to install and search, too")
    .option("--signup", "let anyone who reaches it make an account (default: only on loopback)")
    .option("--no-signup", "allow only the existing accounts")
    .option("--upstream <url>", "pass on requests for other packages to this registry", parseWebAddress)
    .option("--scope <scopes...>", "your scopes, which the upstream is never asked about")
    .action(serve);
  const indexCommand = command
    .command("index")
    .description("Build a static gallery and a JSON index")
    .argument("[sources...]", "the packages to list (default: every Pi package of the registry)")
    .requiredOption("--out <dir>", "the gallery's folder; a rebuild fetches only what changed")
    .option("--from <file>", "read sources from a file, one on each line")
    .option("--title <text>", "the gallery's title", "Pi packages")
    .addOption(registryOption())
    .action(index);
  const serving = ["pi registry serve", "pi registry serve --upstream https://registry.npmjs.org --scope @acme"];
  const indexing = [
    "pi registry index --out site --registry http://127.0.0.1:4873",
    "pi registry index --out site --from packages.txt",
  ];
  withExamples(serveCommand, serving);
  withExamples(indexCommand, indexing);
  withExamples(command, [...serving, ...indexing]);
}
