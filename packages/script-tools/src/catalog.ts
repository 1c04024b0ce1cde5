import { type ConfigFile, describeFault, readConfigFile } from "pier-agent";
import { LIMIT_SCHEMAS, type RateLimit, TOOL_SCHEMA, type ToolFile } from "./schema.ts";
import { validateDefinition } from "./validate.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;

type File = ConfigFile<ToolFile>;

export interface Source {
  scope: "user" | "project";
  path: string;
}

export interface ScriptTool extends Omit<ToolFile, "rateLimit" | "pool">, Source {
  timeoutSeconds: number;
  /** The user's and the project's, which both apply. */
  rateLimits: RateLimit[];
  pools: string[];
}

export interface Catalog {
  tools: Map<string, ScriptTool>;
  /** The smallest size that any file gives each pool. */
  poolSizes: Map<string, number>;
  faults: string[];
  /** A project's file has never been read without a fault, so a limit that it sets may be missing. */
  mayLackLimits: boolean;
}

function addLimits(catalog: Catalog, tool: ScriptTool, { rateLimit, pool }: ToolFile): void {
  if (rateLimit) tool.rateLimits.push(rateLimit);
  if (!pool) return;
  tool.pools = [...new Set([...tool.pools, pool.name])];
  catalog.poolSizes.set(pool.name, Math.min(pool.size, catalog.poolSizes.get(pool.name) ?? Infinity));
}

function tighten(tool: ScriptTool, { value, errorAt }: File): void {
  const hint = `a project can only tighten the tool in ${tool.path}`;
  const foreign = Object.keys(value).find((key) => key !== "name" && !(key in LIMIT_SCHEMAS));
  if (foreign) throw errorAt([foreign], `cannot be set for ${tool.name}, which is the user's tool`, hint);
  if (value.network && tool.network === false) throw errorAt(["network"], "cannot be switched back on", hint);
  const raised = (["timeoutSeconds", "memoryMb"] as const).find((key) => (value[key] ?? 0) > (tool[key] ?? Infinity));
  if (raised) throw errorAt([raised], `cannot be raised above ${tool[raised]}`, hint);
  tool.timeoutSeconds = value.timeoutSeconds ?? tool.timeoutSeconds;
  tool.memoryMb = value.memoryMb ?? tool.memoryMb;
  tool.network = value.network ?? tool.network;
}

function addFile(catalog: Catalog, source: Source, file: File, isTaken: (name: string) => boolean): void {
  const { name } = file.value;
  let tool = catalog.tools.get(name);
  if (tool?.scope === source.scope) throw file.errorAt(["name"], `is used by ${tool.path} too`);
  if (tool) tighten(tool, file);
  else {
    if (isTaken(name)) throw file.errorAt(["name"], "belongs to another tool", "choose another name");
    if (source.scope === "project" && file.value.sandbox === false)
      throw file.errorAt(["sandbox"], "cannot be switched off by a project", "move the tool to your own folder");
    validateDefinition(file);
    tool = { timeoutSeconds: DEFAULT_TIMEOUT_SECONDS, ...file.value, ...source, rateLimits: [], pools: [] };
    catalog.tools.set(name, tool);
  }
  addLimits(catalog, tool, file.value);
}

/** Reads files, and remembers the last version of each that worked. */
export class CatalogReader {
  private readonly lastGood = new Map<string, File>();

  /** A file with a fault, or one that `mayRead` refuses, is taken as it last was. The user's files come first. */
  read(sources: Source[], mayRead: (source: Source) => boolean, isTaken: (name: string) => boolean): Catalog {
    const catalog: Catalog = { tools: new Map(), poolSizes: new Map(), faults: [], mayLackLimits: false };
    const tryToAdd = (source: Source, load: () => File): boolean => {
      try {
        const file = load();
        addFile(catalog, source, file, isTaken);
        this.lastGood.set(source.path, file);
        return true;
      } catch (error) {
        catalog.faults.push(describeFault(error));
        return false;
      }
    };
    for (const source of sources) {
      if (mayRead(source) && tryToAdd(source, () => readConfigFile(source.path, TOOL_SCHEMA) as File)) continue;
      const earlier = this.lastGood.get(source.path);
      const isKept = earlier !== undefined && tryToAdd(source, () => earlier);
      catalog.mayLackLimits ||= !isKept && source.scope === "project";
    }
    return { ...catalog, faults: [...new Set(catalog.faults)] };
  }
}
