import { type Diagnostic, toDiagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import type { SessionManager } from "../../core/session/manager.ts";
import { openSession, type SessionPlace } from "../../core/session/open.ts";
import type { DefaultResourceLoader, LoaderDiagnostic } from "../../loader/resource-loader.ts";
import { createAgentSessionFromServices } from "../../sdk/create-session.ts";
import { AgentSessionRuntime, type CreateAgentSessionRuntimeResult, type RuntimeTarget } from "../../sdk/runtime.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import { claimFlags } from "./extension-flags.ts";
import { type LoadHooks, loadServices } from "./load-services.ts";
import { resolveModelFlags } from "./model-flags.ts";
import type { AgentOptions } from "./options.ts";
import { configuredSessionDir } from "./session-dir.ts";
import { findMistypedTools } from "./typos.ts";

export interface LaunchHooks extends LoadHooks, Pick<SessionPlace, "onMissingCwd"> {
  /** Set when nobody would see a problem in time. An error then stops the start, once this has shown them all. */
  unattended?(problems: Diagnostic[]): void;
}

export interface Launched {
  runtime: AgentSessionRuntime;
  /** Messages and `@file` arguments, without the values of extensions' flags. */
  words: string[];
}

type Services = AgentSessionServices<DefaultResourceLoader>;

/** What did not load may be a permission gate, so an unattended run does not go on without it. */
function refuseIfUnsafe(
  problems: LoaderDiagnostic[],
  options: AgentOptions,
  show: (problems: Diagnostic[]) => void,
): void {
  const errors = problems.filter(({ type, broken }) => type === "error" && !(broken && options.skipBroken));
  if (errors.length === 0) return;
  show(problems);
  const canSkip = errors.every(({ broken }) => broken);
  throw new PierError("START_REFUSED", "the agent did not start, and nothing was sent to a model", {
    hint: `fix what is reported above${canSkip ? ", or go on without it by adding --skip-broken" : ""}`,
  });
}

/** From the command line to a session whose extensions have loaded but not started. It prints nothing by itself. */
export async function launch(options: AgentOptions, hooks: LaunchHooks = {}): Promise<Launched> {
  const open = (configuredDir: string | undefined): Promise<SessionManager> =>
    openSession(
      { ...options, session: options.session || undefined, noSession: options.session === false },
      { cwd: process.cwd(), configuredDir, onMissingCwd: hooks.onMissingCwd },
    );

  async function load(cwd: string): Promise<Services> {
    const services = await loadServices(cwd, options, hooks);
    const { extensions, runtime } = services.resourceLoader.getExtensions();
    for (const [name, value] of claimFlags(extensions, options).values) runtime.flagValues.set(name, value);
    services.diagnostics.push(...services.modelRuntime.getFileErrors().map(toDiagnostic));
    services.diagnostics.push(...findMistypedTools(options, extensions));
    if (hooks.unattended) refuseIfUnsafe(services.diagnostics, options, hooks.unattended);
    return services;
  }

  async function start(
    services: Services,
    target: Pick<RuntimeTarget, "sessionManager" | "sessionStartEvent">,
  ): Promise<CreateAgentSessionRuntimeResult<DefaultResourceLoader>> {
    const { diagnostics, ...wishes } = await resolveModelFlags(services, options);
    const created = await createAgentSessionFromServices({
      ...target,
      ...wishes,
      services,
      tools: options.tools || undefined,
      excludeTools: options.excludeTools,
      noTools: options.tools === false ? "all" : options.builtinTools ? undefined : "builtin",
    });
    const all = [...services.diagnostics, ...diagnostics, ...target.sessionManager.takeWarnings()];
    return { ...created, services, diagnostics: all };
  }

  // A named session decides the folder to work in. Otherwise the folder's settings decide where sessions are.
  const named = options.session ? await open(await configuredSessionDir(options)) : undefined;
  const services = await load(named?.getCwd() ?? process.cwd());
  const { extensions, errors } = services.resourceLoader.getExtensions();
  const { words, error } = claimFlags(extensions, options);
  // The flag may belong to an extension that failed, which is reported and is the thing to fix.
  if (error && errors.length === 0) throw error;
  const sessionManager = named ?? (await open(services.settingsManager.getSessionDir()));
  const first = await start(services, { sessionManager });
  return { runtime: new AgentSessionRuntime(first, async (target) => start(await load(target.cwd), target)), words };
}
