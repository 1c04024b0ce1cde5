import { statSync } from "node:fs";
import { filesAsLoaded } from "../load-extensions.ts";
import { hashOfFile } from "../modules/cache.ts";
import { isInStore } from "../modules/resolve.ts";
import type { DefaultResourceLoader } from "../resource-loader.ts";

export type TextKind = "skills" | "prompts" | "themes" | "instructions";

/** Extensions that run, and those that failed to. */
export function knownExtensionPaths(loader: DefaultResourceLoader): string[] {
  const { extensions, errors } = loader.getExtensions();
  const paths = new Set([...extensions, ...errors].map(({ path }) => path));
  return [...paths].filter((path) => !path.startsWith("<inline:"));
}

function editableFiles(loader: DefaultResourceLoader, agentDir: string, path: string): [string, string | undefined][] {
  const files = filesAsLoaded(loader.getExtensions().runtime, path) ?? [];
  return [...files].filter(([file]) => !isInStore(agentDir, file));
}

export function isEditable(loader: DefaultResourceLoader, agentDir: string, path: string): boolean {
  return editableFiles(loader, agentDir, path).length > 0;
}

/** The resource folders, and each file that an extension has imported, wherever it lies. */
export function pathsToWatch(loader: DefaultResourceLoader, agentDir: string): string[] {
  const imported = knownExtensionPaths(loader).flatMap((path) =>
    editableFiles(loader, agentDir, path).map(([file]) => file),
  );
  return [...new Set([...loader.getWatchRoots(), ...imported])].sort();
}

/** Whether any file that the latest attempt at an extension asked for differs now. Content decides, not events. */
export function hasChanged(loader: DefaultResourceLoader, agentDir: string, path: string): boolean {
  return editableFiles(loader, agentDir, path).some(([file, hash]) => hashOfFile(file) !== hash);
}

function changeTime(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  } catch {
    return 0;
  }
}

/** Whether anything that can be edited, or a place that holds resources, was written after the load began. */
export function changedDuringLoad(loader: DefaultResourceLoader, agentDir: string): boolean {
  const editable = loader.getResources().flatMap(({ path }) => (isInStore(agentDir, path) ? [] : path));
  const places = new Set([...loader.getWatchRoots(), ...editable]);
  if ([...places].some((path) => changeTime(path) > loader.getLoadStart())) return true;
  return knownExtensionPaths(loader).some((path) => hasChanged(loader, agentDir, path));
}

/** Text that differs whenever the loaded resources of that kind do. */
export function textFingerprints(loader: DefaultResourceLoader): Record<TextKind, string> {
  return {
    skills: JSON.stringify(loader.getSkills().skills),
    prompts: JSON.stringify(loader.getPrompts().prompts),
    themes: JSON.stringify(loader.getThemes().themes),
    instructions: JSON.stringify([loader.getSystemPrompt(), loader.getAppendSystemPrompt(), loader.getAgentsFiles()]),
  };
}
