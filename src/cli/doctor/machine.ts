import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Diagnostic, toDiagnostic } from "../../base/diagnostics.ts";
import { errorCode } from "../../base/errors.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { isOffline } from "../../base/offline.ts";
import { ancestors, getPackageDir, isInside, shortenPath, statePath } from "../../base/paths.ts";
import { redactUrls } from "../../base/redact.ts";
import { PIER_VERSION } from "../../base/version.ts";
import { readNpmConfig, registryFor } from "../../registry/npm/config.ts";
import { download } from "../../registry/npm/http.ts";

const REGISTRY_TIME_LIMIT_MS = 3000;

/** One line of the report, and what is wrong there. */
export interface Checkup {
  name: string;
  summary: string;
  problems: Diagnostic[];
}

function allows(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

function findOnPath(program: string): string | undefined {
  const suffixes = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  const candidates = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => suffixes.map((suffix) => join(dir, program + suffix)));
  return candidates.find((path) => allows(path, constants.X_OK) && statIfPresent(path)?.isFile());
}

export function checkInstallation(): Checkup {
  const command = findOnPath("pi");
  const problems: Diagnostic[] = [];
  if (command && process.platform !== "win32" && !isInside(realPath(getPackageDir()), realPath(command))) {
    const message = `the \`pi\` on your PATH is ${shortenPath(command)}, which is not this Pier, and extensions that start sub-agents run it`;
    problems.push({
      type: "warning",
      message,
      hint: "put Pier's folder earlier on PATH, unless that file is a launcher for it",
    });
  }
  return { name: "Pier", summary: `${PIER_VERSION} on Node ${process.versions.node}`, problems };
}

export function checkAgentFolder(agentDir: string): Checkup {
  const problems: Diagnostic[] = [];
  const folders = [agentDir, statePath(agentDir), join(agentDir, "sessions")].map(
    (dir) => ancestors(dir).find(existsSync) ?? dir,
  );
  for (const path of new Set(folders)) {
    if (statIfPresent(path)?.isDirectory() && allows(path, constants.W_OK)) continue;
    problems.push({
      type: "error",
      path,
      message: "this is not a folder that you can write to",
      hint: "fix its owner or mode, or pass --agent-dir",
    });
  }
  const credentials = join(agentDir, "auth.json");
  if (process.platform !== "win32" && (statIfPresent(credentials)?.mode ?? 0) & 0o077) {
    problems.push({
      type: "warning",
      path: credentials,
      message: "other users can read your credentials",
      hint: `run \`chmod 600 ${credentials}\``,
    });
  }
  return { name: "Agent folder", summary: shortenPath(agentDir), problems };
}

export function checkPrograms(npmCommand: string[] | undefined): Checkup {
  const needs = {
    git: "installing from a repository",
    [npmCommand?.[0] ?? "npm"]: "`pi pack` and `pi publish`",
    bash: "the bash tool",
  };
  const found = Object.keys(needs).filter((program) => findOnPath(program) ?? allows(program, constants.X_OK));
  const missing = Object.entries(needs).filter(([program]) => !found.includes(program));
  const problems = missing.map(([program, use]): Diagnostic => {
    return { type: "warning", message: `${program} is not on your PATH`, hint: `install it for ${use}` };
  });
  return { name: "Programs", summary: found.join(", ") || "none found", problems };
}

/** Installed packages work without the registry, so one that does not answer is only a warning. */
export async function checkRegistry(): Promise<Checkup> {
  const checkup: Checkup = { name: "Registry", summary: "not usable", problems: [] };
  try {
    const config = { ...readNpmConfig(), "fetch-retries": 0, "fetch-timeout": REGISTRY_TIME_LIMIT_MS };
    const registry = registryFor(config);
    checkup.summary = redactUrls(registry) + (isOffline() ? " (offline, so not asked)" : "");
    if (!isOffline()) await download(config, `${registry}-/ping`);
  } catch (error) {
    // A registry without this endpoint has answered all the same.
    if (errorCode(error) === "NOT_FOUND") return checkup;
    checkup.problems.push({
      ...toDiagnostic(error),
      type: errorCode(error) === "INVALID_NPM_CONFIG" ? "error" : "warning",
    });
  }
  return checkup;
}
