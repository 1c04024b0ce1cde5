import { basename, dirname } from "node:path";
import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { isInside, resolvePath } from "../../base/paths.ts";
import { readSettingsFile } from "../../base/settings/file.ts";
import { type Place, topLevelResources } from "../../loader/discover/top-level.ts";
import { locatePackages } from "../../registry/locate.ts";
import { matchDeclared, notInstalled } from "../../registry/operations/find.ts";
import { type ResourceTarget, setEnabled, setFilesEnabled } from "../../registry/operations/switch.ts";
import { settingsPathOf, userScope } from "../../registry/scope.ts";
import { type Declaration, readState } from "../../registry/state.ts";
import type { PackageContext, Scope } from "../../registry/types.ts";
import { withExamples } from "../help.ts";
import { print, styled } from "../output.ts";
import { packageContext } from "./context.ts";
import { type ResourceReport, reportInstalled } from "./report.ts";
import { currentPlace, packageListsOf, type ScopeOptions, targetScope, withScopeOptions } from "./scopes.ts";

/** A resource goes by its path, by a folder that holds it, or by its name with or without its kind. */
function isCalled({ kind, path }: ResourceTarget, text: string): boolean {
  const stem = basename(path).replace(/\.\w+$/, "");
  const name = /^(skill|index)$/i.test(stem) && path.includes("/") ? basename(dirname(path)) : stem;
  const wanted = text.replace(/^\.\/|\/$/g, "");
  return (
    [path, basename(path), name, kind, `${kind.slice(0, -1)}:${name}`].includes(wanted) || path.startsWith(`${wanted}/`)
  );
}

function findResources(
  agentDir: string,
  scopes: Scope[],
  { identity, source }: Declaration,
  names: string[],
): ResourceReport[] {
  const installed = locatePackages(agentDir, packageListsOf(scopes)).packages.find(
    (found) => found.identity === identity,
  );
  if (!installed) throw notInstalled(source, "run `pi install` first, so that its resources are known");
  const { resources } = reportInstalled(installed);
  return names.flatMap((name) => {
    const matches = resources.filter((resource) => isCalled(resource, name));
    if (matches.length > 0) return matches;
    throw new PierError("NO_SUCH_RESOURCE", `${source} has no resource ${name}`, {
      hint: `it has: ${resources.map(({ path }) => path).join(", ")}`,
    });
  });
}

/** For a file or folder that belongs to no package. The first scope gets the switch, for a resource of any of them. */
function switchOwnFiles(
  context: PackageContext,
  place: Place,
  scopes: [Scope, ...Scope[]],
  text: string,
  on: boolean,
): void {
  const path = resolvePath(text);
  const resources = scopes.flatMap(
    (scope) => topLevelResources(scope.name, { ...place, settings: readSettingsFile(settingsPathOf(scope)) }).resources,
  );
  const files = statIfPresent(path) ? resources.filter((resource) => isInside(realPath(path), resource.realPath)) : [];
  if (files.length === 0) files.push(...resources.filter((resource) => isCalled(resource, text)));
  if (files.length === 0) {
    throw notInstalled(text, "name a package from `pi list`, or a resource that is in none; add -l for a project's");
  }
  setFilesEnabled(context, scopes[0], files, on);
}

async function switchPackage(on: boolean, name: string, resourceNames: string[], options: ScopeOptions): Promise<void> {
  const place = currentPlace();
  const context = packageContext({ place, approve: options.approve });
  const scope = targetScope(options, place);
  const scopes: [Scope, ...Scope[]] = options.local ? [scope, userScope(place.agentDir)] : [scope];
  const [declaration] = matchDeclared(
    context,
    scopes.map((each) => readState(each)),
    name,
  );
  const verb = styled("green", on ? "Enabled" : "Disabled");
  if (!declaration) {
    if (resourceNames.length > 0) throw notInstalled(name);
    switchOwnFiles(context, place, scopes, name, on);
    return print(verb, ` ${name}`);
  }
  const resources =
    resourceNames.length > 0 ? findResources(place.agentDir, scopes, declaration, resourceNames) : undefined;
  await setEnabled(context, scope, declaration, on, resources);
  print(verb, ` ${resources ? `${resources.map(({ path }) => path).join(", ")} of ` : ""}${declaration.source}`);
}

/** `pi enable` and `pi disable`, which differ in one word. */
export function defineSwitch(command: Command, on: boolean): void {
  const pi = `pi ${command.name()}`;
  withExamples(withScopeOptions(command, "switch it for this project only"), [
    `${pi} npm:pi-subagents`,
    `${pi} pi-subagents skill:council-mode   # one resource, by name or path`,
    `${pi} pi-subagents prompts              # all of one kind`,
    `${pi} -l pi-subagents                   # your own package, in this project`,
  ])
    .argument("<package>", "a package's source or name, or the path or name of a resource that is in no package")
    .argument("[resources...]", "paths, names or kinds within the package")
    .action((name: string, resources: string[], options: ScopeOptions) => switchPackage(on, name, resources, options));
}
