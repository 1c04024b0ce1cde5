import { existsSync } from "node:fs";
import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { type Diagnostic, formatLocation } from "../../base/diagnostics.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { ancestors } from "../../base/paths.ts";
import { isHostPackage } from "../../registry/host-packages.ts";
import { placeIn } from "../discover/manifest.ts";
import { listImportedFiles } from "../modules/graph.ts";
import { savePacks } from "../modules/pack.ts";
import { checkEvents, type Subscription } from "./events.ts";
import { checkHostApi } from "./host-api.ts";
import { checkImports, suppliedPackages } from "./imports.ts";
import { checkCodePacking } from "./packing.ts";
import { checkPierOnly } from "./pier-only.ts";
import { parseScripts } from "./scripts.ts";
import { adopt, type Finding, type Subject, warning } from "./subject.ts";

/** What running the extensions showed. */
export interface Trial {
  failures: Diagnostic[];
  /** Warnings about what they registered, other than about events. */
  warnings: Diagnostic[];
  events: Subscription[];
}

/** Runs extensions somewhere that they cannot disturb the check. */
export type TryLoading = (entries: string[]) => Promise<Trial>;

const MISSING_MODULE = /^Cannot find (module|package)/;

/** A failure to load is the package's fault, unless this machine lacks what the package says that it needs. */
function judgeFailure({ root, contents: { manifest } }: Subject, failure: Diagnostic): Finding {
  const isInstalled = (name: string): boolean =>
    ancestors(root).some((dir) => existsSync(join(dir, "node_modules", name)));
  const uninstalled = suppliedPackages(manifest).filter((name) => !isHostPackage(name) && !isInstalled(name));
  const isMissingModule = MISSING_MODULE.test(failure.message);
  if (manifest && isMissingModule && uninstalled.length > 0) {
    const message = `the extensions could not be tried without their dependencies: ${uninstalled.join(", ")}`;
    return warning("load", placeIn(manifest, ["dependencies"]), message, "run `npm install`, and check again");
  }
  const engines = manifest?.data.engines;
  if (isJsonObject(engines) && typeof engines.node === "string" && !satisfies(process.versions.node, engines.node)) {
    return adopt(
      "load",
      { ...failure, hint: undefined },
      `check it on Node ${engines.node}, which it asks for`,
      "warning",
    );
  }
  return adopt(
    "load",
    failure,
    isMissingModule ? "install that package" : "`pi dev` reloads the extension as you fix it",
  );
}

export async function checkExtensions(subject: Subject, agentDir: string, tryLoading?: TryLoading): Promise<Finding[]> {
  const entries = subject.contents.files.extensions.map(({ realPath }) => realPath);
  const [first] = entries;
  if (!first) return [];
  const ownFiles = [...new Set(entries.flatMap((entry) => listImportedFiles(entry, agentDir)))];
  const scripts = parseScripts(ownFiles);
  const findings = [
    ...checkCodePacking(subject, ownFiles),
    ...checkImports(subject, ownFiles),
    ...scripts.flatMap((script) => [...checkHostApi(script)]),
    ...checkPierOnly(scripts),
  ];
  // The trial then finds compiled what was just read.
  savePacks();
  const trial = await tryLoading?.(entries);
  const explained = new Set(
    findings.filter(({ type }) => type === "error").map(({ path, line }) => formatLocation({ path, line })),
  );
  const failures = trial?.failures.filter(({ path, line }) => !explained.has(formatLocation({ path, line }))) ?? [];
  findings.push(...failures.map((failure) => judgeFailure(subject, failure)));
  findings.push(
    ...(trial?.warnings ?? []).map((mistake) => adopt("load", { path: first, ...mistake }, "correct the registration")),
  );
  return [...findings, ...checkEvents(scripts, trial?.events ?? [])];
}
