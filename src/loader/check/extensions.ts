import { existsSync } from "node:fs";
import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { type Diagnostic, formatLocation, positionAt } from "../../base/diagnostics.ts";
import { readText } from "../../base/files.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { ancestors } from "../../base/paths.ts";
import { checkEventName, UNSUPPORTED_EVENTS } from "../../core/extensions/known-events.ts";
import { isHostPackage } from "../../registry/host-packages.ts";
import { placeIn } from "../discover/manifest.ts";
import { isScript } from "../modules/compiled.ts";
import { listImportedFiles, precompile } from "../modules/graph.ts";
import { checkHostApi } from "./host-api.ts";
import { checkImports, suppliedPackages } from "./imports.ts";
import { checkCodePacking } from "./packing.ts";
import { adopt, error, type Finding, type Subject, warning } from "./subject.ts";

/** What running the extensions showed. */
export interface Trial {
  failures: Diagnostic[];
  /** Warnings about what they registered, other than about events. */
  warnings: Diagnostic[];
  events: string[];
}

/** Runs extensions somewhere that they cannot disturb the check. */
export type TryLoading = (entries: string[]) => Promise<Trial>;

const SUBSCRIPTION = /(\w+)\s{0,20}\.on\(\s{0,80}["'`]([\w-]+)["'`]/g;
const MISSING_MODULE = /^Cannot find (module|package)/;
const COMMENT_LINE = /^[ \t]*(\/\/|\*|\/\*).*/gm;

/** `pi.on` is read from the source, which also finds late subscriptions. Under another name it is known from the trial. */
function* checkEvents(ownFiles: string[], subscribed: string[], entry: string): Generator<Finding> {
  const places = new Map<string, Pick<Diagnostic, "path" | "line">>(
    subscribed.map((event) => [event, { path: entry }]),
  );
  for (const path of ownFiles.filter(isScript)) {
    const text = readText(path).replace(COMMENT_LINE, "");
    for (const { 1: receiver, 2: event = "", index } of text.matchAll(SUBSCRIPTION)) {
      const isOurs = receiver === "pi" || subscribed.includes(event);
      if (isOurs && !places.get(event)?.line && checkEventName(event))
        places.set(event, { path, line: positionAt(text, index).line });
    }
  }
  for (const [event, place] of places) {
    const { message, hint = "the handler runs only in Pi" } = checkEventName(event) ?? {};
    // A name that resembles no event may belong to another host or a later release. A near miss is a typo.
    const isTypo = hint.startsWith("did you mean") && !UNSUPPORTED_EVENTS.includes(event);
    if (message) yield (isTypo ? error : warning)("event", place, message, hint);
  }
}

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
  const findings = [
    ...checkCodePacking(subject, ownFiles),
    ...checkImports(subject, ownFiles),
    ...checkHostApi(ownFiles),
  ];
  const loadable = entries.filter((entry) => {
    const faults = precompile([entry], agentDir).filter(({ type }) => type === "error");
    findings.push(...faults.map((fault) => adopt("compile", fault, "correct that line")));
    return faults.length === 0;
  });

  const trial = loadable.length > 0 ? await tryLoading?.(loadable) : undefined;
  const explained = new Set(
    findings.filter(({ type }) => type === "error").map(({ path, line }) => formatLocation({ path, line })),
  );
  const failures = trial?.failures.filter(({ path, line }) => !explained.has(formatLocation({ path, line }))) ?? [];
  findings.push(...failures.map((failure) => judgeFailure(subject, failure)));
  findings.push(
    ...(trial?.warnings ?? []).map((mistake) => adopt("load", { path: first, ...mistake }, "correct the registration")),
  );
  return [...findings, ...checkEvents(ownFiles, trial?.events ?? [], first)];
}
