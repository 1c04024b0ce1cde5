import type { RegisteredTool, ToolInfo, ToolLoadout } from "../extensions/types.ts";
import type { ToolSelection } from "./session-types.ts";
import { exposureOf, isAllowed, isBuiltIn, isDictated, startsActive } from "./tool-selection.ts";
import type { AgentTool } from "./types.ts";

/** A tool with its context attached, so that the loop can run it. */
export interface BoundTool extends RegisteredTool {
  tool: AgentTool;
}

interface Inventory {
  all: Map<string, BoundTool>;
  active: BoundTool[];
  loadout: ToolLoadout;
  /** What the model is told about, after `prepareLoadout`. */
  offered: AgentTool[];
}

export interface ToolboxSources {
  selection: ToolSelection;
  defaultTools(): string[] | undefined;
  /** Weakest first: a later tool replaces an earlier one of the same name. */
  collect(): BoundTool[];
  onError(tool: RegisteredTool, error: unknown): void;
}

/** Which tools a session has, and which of them are active. Worked out on first use after each change. */
export class Toolbox {
  private readonly sources: ToolboxSources;
  /** By name, so that a choice outlives a reload and can precede a late registration. */
  private readonly choices = new Map<string, boolean>();
  private cached: Inventory | undefined;

  constructor(sources: ToolboxSources) {
    this.sources = sources;
  }

  /** A new object after every change. */
  get inventory(): Inventory {
    return this.cached ?? this.takeInventory();
  }

  invalidate(): void {
    this.cached = undefined;
  }

  private takeInventory(): Inventory {
    const { selection } = this.sources;
    const defaultTools = this.sources.defaultTools();
    const allowed = this.sources.collect().filter(({ tool }) => isAllowed(selection, tool.name));
    const all = new Map(allowed.map((bound) => [bound.tool.name, bound]));
    const isActive = (bound: BoundTool): boolean =>
      exposureOf(bound.definition) !== "hidden" &&
      (this.choices.get(bound.tool.name) ?? startsActive(selection, defaultTools, bound));
    const isCallable = (bound: BoundTool): boolean => {
      const exposure = exposureOf(bound.definition);
      return exposure === "direct" ? isActive(bound) : exposure === "codemode" || exposure === "deferred";
    };
    const registered = [...all.values()];
    const active = registered.filter(isActive);
    const loadout: ToolLoadout = {
      registered: registered.map(({ tool }) => tool),
      declared: active.map(({ tool }) => tool),
      callable: registered.filter(isCallable).map(({ tool }) => tool),
      getExposure: (name) => exposureOf(all.get(name)?.definition),
      getNamespace: (name) => all.get(name)?.definition.namespace,
      getPromptGuidelines: (name) => all.get(name)?.definition.promptGuidelines ?? [],
    };
    // Cached before the hooks run, since they may ask which tools are active.
    const inventory = { all, active, loadout, offered: [...loadout.declared] };
    this.cached = inventory;
    for (const bound of active) this.applyLoadoutHook(bound, inventory);
    return inventory;
  }

  private applyLoadoutHook(bound: BoundTool, inventory: Inventory): void {
    try {
      const changes = bound.definition.prepareLoadout?.(inventory.loadout);
      if (!changes) return;
      inventory.offered = inventory.offered
        .filter(({ name }) => !changes.hiddenDeclarations?.includes(name))
        .map((tool) => ({ ...tool, description: changes.descriptions?.[tool.name] ?? tool.description }));
    } catch (error) {
      this.sources.onError(bound, error);
    }
  }

  activeNames(): string[] {
    return this.inventory.loadout.declared.map(({ name }) => name);
  }

  /** Unknown names are ignored. A tool that is registered later still starts as its author meant. */
  setActive(names: readonly string[]): void {
    const wanted = new Set(names);
    const { all, active } = this.inventory;
    const wasActive = new Set(active);
    for (const [name, bound] of all)
      if (wanted.has(name) !== wasActive.has(bound)) this.choices.set(name, wanted.has(name));
    this.invalidate();
  }

  /** Goes back to the tools that a conversation declared. Those of extensions that it never saw stay active. */
  restore(declared: readonly string[]): void {
    const { selection } = this.sources;
    const { all, active, offered } = this.inventory;
    // A tool that `prepareLoadout` hides is never declared, so its absence says nothing.
    const isHidden = (bound: BoundTool): boolean =>
      active.includes(bound) && !offered.some(({ name }) => name === bound.tool.name);
    const optional = [...all.values()].filter(
      (bound) => (isBuiltIn(bound) || bound.definition.defaultActive === false) && !isHidden(bound),
    );
    for (const name of [...optional.map(({ tool }) => tool.name), ...declared]) {
      if (!isDictated(selection, name)) this.choices.set(name, declared.includes(name));
    }
    this.invalidate();
  }

  describeAll(): ToolInfo[] {
    return [...this.inventory.all.values()].map(({ definition, sourceInfo }) => {
      const { name, description, parameters, promptGuidelines, outputSchema, namespace, annotations, reachesTools } =
        definition;
      const optional = Object.entries({ outputSchema, namespace, annotations, reachesTools }).filter(
        ([, value]) => value,
      );
      const exposure = exposureOf(definition);
      return { name, description, parameters, promptGuidelines, ...Object.fromEntries(optional), exposure, sourceInfo };
    });
  }

  explainMissing(name: string): string | undefined {
    const { active, loadout } = this.inventory;
    return active.map(({ definition }) => definition.directCallError?.(name, loadout)).find(Boolean);
  }
}
