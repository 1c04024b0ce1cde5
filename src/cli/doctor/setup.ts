import { join } from "node:path";
import { type Diagnostic, toDiagnostic } from "../../base/diagnostics.ts";
import { shortenPath } from "../../base/paths.ts";
import { plural } from "../../base/quantities.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { noModelError } from "../../core/models/guidance.ts";
import { findInitialModel } from "../../core/models/initial-model.ts";
import { modelReference } from "../../core/models/provider-config.ts";
import { enabledOfKind } from "../../loader/discover/resource.ts";
import type { DefaultResourceLoader } from "../../loader/resource-loader.ts";
import { locateProject } from "../../loader/trust/project.ts";
import { trustStatus } from "../../loader/trust/status.ts";
import type { TreeIndex } from "../../registry/store/build-tree.ts";
import { suspectFiles } from "../../registry/store/damage.ts";
import { readIndex } from "../../registry/store/files.ts";
import type { InstalledPackage } from "../../registry/types.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import { KeybindingsManager } from "../../ui/keybindings.ts";
import { getThemeByName, setRegisteredThemes } from "../../ui/theme/active.ts";
import type { Checkup } from "./machine.ts";

export type Services = AgentSessionServices<DefaultResourceLoader>;

export function checkSettings({ agentDir, settingsManager, resourceLoader }: Services): Checkup {
  const problems = settingsManager.getDiagnostics();
  const keysFault = KeybindingsManager.create(agentDir).getLoadError();
  if (keysFault)
    problems.push({ type: "warning", message: keysFault, hint: `fix ${join(agentDir, "keybindings.json")}` });
  setRegisteredThemes(resourceLoader.getThemes().themes);
  for (const name of settingsManager.getTheme()?.split("/") ?? []) {
    if (name === "system" || getThemeByName(name)) continue;
    problems.push({
      type: "warning",
      message: `the theme "${name}" is not installed`,
      hint: "choose another with /settings",
    });
  }
  return { name: "Settings", summary: shortenPath(join(agentDir, "settings.json")), problems };
}

export function checkProject(services: Services): Checkup {
  const project = locateProject(services);
  const isEmpty = trustStatus(project).state === "empty";
  const state = isEmpty ? "nothing to trust" : services.settingsManager.isProjectTrusted() ? "trusted" : "not loaded";
  return {
    name: "Project",
    summary: `${shortenPath(project.root)} (${state})`,
    problems: services.resourceLoader.getTrust().diagnostics,
  };
}

export async function checkModel({ modelRuntime, settingsManager }: Services): Promise<Checkup> {
  const { model, fallbackMessage } = await findInitialModel({
    modelRuntime,
    scopedModels: [],
    defaultProvider: settingsManager.getDefaultProvider(),
    defaultModelId: settingsManager.getDefaultModel(),
  });
  const problems = modelRuntime.getFileErrors().map(toDiagnostic);
  // Managing packages needs no model, so a machine without one is not broken.
  if (!model) problems.push({ ...toDiagnostic(noModelError(fallbackMessage)), type: "warning" });
  else if (fallbackMessage)
    problems.push({ type: "warning", message: fallbackMessage, hint: "choose a default with /model" });
  return { name: "Model", summary: model ? modelReference(model) : "none", problems };
}

async function checkFiles({ source, tree }: InstalledPackage): Promise<Diagnostic[]> {
  if (!tree) return [];
  const index = readIndex<TreeIndex>(tree);
  if (index && (await suspectFiles(tree, index)).length === 0) return [];
  return [
    {
      type: "warning",
      message: `${source} may have been changed since it was installed`,
      hint: "run `pi verify --fix`",
    },
  ];
}

/** Everything that the loader reported and no other line has claimed, and any edit to the store's files. */
export async function checkResources({ resourceLoader, diagnostics }: Services, claimed: Checkup[]): Promise<Checkup> {
  const shown = new Set(claimed.flatMap(({ problems }) => problems));
  const packages = resourceLoader.getPackages();
  const damage = (await Promise.all(packages.map((found) => checkFiles(found.package)))).flat();
  const counts = RESOURCE_KINDS.map((kind) =>
    plural(enabledOfKind(resourceLoader.getResources(), kind).length, kind.slice(0, -1)),
  );
  const problems = [...diagnostics.filter((diagnostic) => !shown.has(diagnostic)), ...damage].map((problem) => ({
    ...problem,
    hint:
      problem.hint ??
      (problem.path ? `fix or remove it; \`pi check ${problem.path}\` says more` : "switch it off with `pi config`"),
  }));
  return { name: "Resources", summary: [plural(packages.length, "package"), ...counts].join(", "), problems };
}
