import type { Diagnostic } from "../base/diagnostics.ts";
import type { LoadExtensionsResult } from "./extensions/types.ts";
import type { Theme } from "./theme.ts";

/** `temporary` is what a flag or an embedding program supplied. */
export type SourceScope = "temporary" | "project" | "user";
export type SourceOrigin = "top-level" | "package";

/** Where a resource came from. */
export interface SourceInfo {
  /** A file, or a label such as `builtin:read` or `<inline:1>`. */
  path: string;
  /** A package's source as settings spell it, or a word such as `local`, `cli` or `builtin`. */
  source: string;
  scope: SourceScope;
  origin: SourceOrigin;
  baseDir?: string;
}

export type PathMetadata = Omit<SourceInfo, "path">;

export function createSyntheticSourceInfo(
  path: string,
  metadata: Partial<PathMetadata> & { source: string },
): SourceInfo {
  return { path, scope: "temporary", origin: "top-level", ...metadata };
}

/** In a clash of names the lower rank wins: flag, project, user, the project's packages, the user's packages. */
export function sourceRank({ scope, origin }: PathMetadata): number {
  if (scope === "temporary") return 0;
  return (origin === "package" ? 3 : 1) + (scope === "user" ? 1 : 0);
}

/** Marks a resource of a Claude Code plugin, whose placeholders follow that format's rules. */
export interface PluginOrigin {
  name: string;
  root: string;
  argumentNames: string[];
}

/** A skill's metadata. Its body stays on disk until it is used. */
export interface Skill {
  name: string;
  description: string;
  /** Left out of the system prompt, so that only `/skill:name` reaches it. */
  disableModelInvocation: boolean;
  plugin?: PluginOrigin;
  filePath: string;
  baseDir: string;
  sourceInfo: SourceInfo;
}

export interface PromptTemplate {
  name: string;
  description: string;
  argumentHint?: string;
  plugin?: PluginOrigin;
  /** The body, without frontmatter. */
  content: string;
  filePath: string;
  sourceInfo: SourceInfo;
}

export interface ContextFile {
  path: string;
  content: string;
}

export interface SlashCommandInfo {
  name: string;
  description?: string;
  source: "extension" | "prompt" | "skill";
  sourceInfo: SourceInfo;
}

export type ResourceDiagnostic = Diagnostic;

/** What extensions add in `resources_discover`. */
export type ResourceExtensionPaths = Partial<
  Record<"skillPaths" | "promptPaths" | "themePaths", { path: string; metadata: PathMetadata }[]>
>;

type Loaded<Key extends string, Item> = Record<Key, Item[]> & { diagnostics: Diagnostic[] };

/** Everything that a session takes from disk. The getters are cheap: they return what the last `reload` found. */
export interface ResourceLoader {
  reload(): Promise<void>;
  extendResources(paths: ResourceExtensionPaths): void | Promise<void>;
  /** Whether the project is still as it was when it was trusted. */
  isTrustCurrent?(): boolean;
  getExtensions(): LoadExtensionsResult;
  getSkills(): Loaded<"skills", Skill>;
  getPrompts(): Loaded<"prompts", PromptTemplate>;
  getThemes(): Loaded<"themes", Pick<Theme, "name" | "sourcePath" | "sourceInfo">>;
  getAgentsFiles(): { agentsFiles: ContextFile[] };
  /** Replaces the built-in opening of the system prompt. */
  getSystemPrompt(): string | undefined;
  getSystemPromptSource?(): { path: string } | undefined;
  getAppendSystemPrompt(): string[];
  getAppendSystemPromptSources?(): { path: string }[];
}
