import { basename, dirname, relative } from "node:path";
import { type Diagnostic, formatLocation } from "../../base/diagnostics.ts";
import { isInside, shortenPath } from "../../base/paths.ts";
import type { SourceInfo } from "../../core/resources.ts";
import { getThemeByName } from "../../ui/theme/active.ts";
import type { App } from "./app.ts";
import { isBuiltInCommand } from "./commands/table.ts";
import { RESERVED_ACTIONS } from "./input/keys.ts";
import { paintDiagnostic, showText } from "./screen/notices.ts";
import { createTable, type TableRow } from "./screen/table.ts";

const NAMES_WHEN_FOLDED = 10;
const MAX_WARNINGS = 10;
const reported = new WeakMap<App, Set<string>>();

/** An extension's file without its suffix. An entry point is known by its folder. */
export function extensionName(path: string): string {
  const name = basename(path).replace(/\.[cm]?[jt]sx?$/, "");
  return ["index", "src", "dist"].includes(name) ? extensionName(dirname(path)) : name;
}

function labelOf({ path, source, origin }: SourceInfo): string {
  return origin === "package"
    ? source.replace(/^(npm|builtin):/, "").replace(/^[^@].*\/(?=.)/, "")
    : extensionName(path);
}

/** Lists what is loaded under the header. Long lists are cut until the user asks for details. */
export function showResources({ screen, runtime, transcript, options }: App): void {
  const { session, services, cwd } = runtime;
  const loader = services.resourceLoader;
  screen.regions.resources.clear();
  if (session.settingsManager.getQuietStartup() && !options.verbose) return;
  const lists = {
    Context: loader
      .getAgentsFiles()
      .agentsFiles.map(({ path }) => (isInside(cwd, path) ? relative(cwd, path) : shortenPath(path))),
    Extensions: [
      ...new Set(
        loader.getExtensions().extensions.flatMap(({ hidden, sourceInfo }) => (hidden ? [] : labelOf(sourceInfo))),
      ),
    ],
    Skills: loader.getSkills().skills.map(({ name }) => name),
    Templates: loader.getPrompts().prompts.map(({ name }) => `/${name}`),
    Themes: loader.getThemes().themes.map(({ name }) => name),
    Models: session.scopedModels.map(({ model }) => model.id),
  };
  const rows = (limit: number): TableRow[] =>
    Object.entries(lists).map(([label, names]) => [
      label,
      names.slice(0, limit).join(", ") + (names.length > limit ? ` and ${names.length - limit} more` : ""),
    ]);
  const [folded, whole] = [rows(NAMES_WHEN_FOLDED), rows(Number.POSITIVE_INFINITY)];
  screen.regions.resources.addChild(createTable(() => (transcript.style.expanded || options.verbose ? whole : folded)));
}

/** What only the terminal can know to be wrong. */
function findOwnProblems({ screen, runtime, options }: App): Diagnostic[] {
  const { session } = runtime;
  const themeName = options.useTheme ?? session.settingsManager.getTheme();
  const shadowed = session.getCommands().filter(({ name }) => isBuiltInCommand(name));
  const reserved = new Set(RESERVED_ACTIONS.flatMap((action) => screen.keybindings.getKeys(action)));
  const refused = [...session.extensionRunner.getShortcuts()].filter(([key]) => reserved.has(key));
  const problems = [
    screen.keybindings.getLoadError(),
    runtime.modelFallbackMessage,
    !session.model && "no model is chosen yet: connect a provider with /login, or pick one with /model",
    themeName && !getThemeByName(themeName) && `there is no theme named "${themeName}": choose one in /settings`,
    ...shadowed.map(
      ({ name, sourceInfo }) => `/${name} of ${shortenPath(sourceInfo.path)} is hidden by Pier's own command`,
    ),
    ...refused.map(
      ([key, { extensionPath }]) =>
        `the shortcut ${key} of ${shortenPath(extensionPath)} is ignored: Pier needs that key`,
    ),
  ];
  return problems.flatMap((message) => (message ? { type: "warning", message } : []));
}

/** Shows every error, since what did not load may be a permission gate, and the warnings that are new. */
export function reportProblems(app: App, found: readonly Diagnostic[]): void {
  const keyOf = (problem: Diagnostic): string => `${formatLocation(problem)}\n${problem.message}`;
  const current = new Map([...found, ...findOwnProblems(app)].map((problem) => [keyOf(problem), problem]));
  const fresh = [...current].flatMap(([key, problem]) =>
    problem.type === "warning" && reported.get(app)?.has(key) ? [] : problem,
  );
  reported.set(app, new Set(current.keys()));
  const warnings = fresh.filter(({ type }) => type === "warning");
  const more = warnings.splice(MAX_WARNINGS).length;
  if (more > 0)
    warnings.push({ type: "warning", message: `${more} more warnings`, hint: "`pi doctor` lists them all" });
  for (const problem of [...warnings, ...fresh.filter(({ type }) => type === "error")])
    showText(app.screen, () => paintDiagnostic(problem));
}
