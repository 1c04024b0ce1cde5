import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type ConfigFile, findPackageConfig, type KeyPath, PierError, readConfigFile, resolvePath } from "pier-agent";
import { type Step, WORKFLOW_SCHEMA, type WorkflowFile } from "./schema.ts";
import { misplacedPlaceholder, referencesIn } from "./template.ts";

export interface Workflow extends WorkflowFile {
  /** As the user typed it. */
  name: string;
  path: string;
}

type File = ConfigFile<WorkflowFile>;

const YAML_SUFFIX = /\.ya?ml$/;

/** By name. The user's win, so that a project cannot put its own steps behind a name that the user trusts. */
export function findWorkflows(ctx: ExtensionContext): Map<string, string> {
  const found = new Map<string, string>();
  for (const { path } of findPackageConfig("workflow", ctx)) {
    const name = basename(path).replace(YAML_SUFFIX, "");
    if (basename(dirname(path)) === "workflow" && !found.has(name)) found.set(name, path);
  }
  return found;
}

function* stringsIn(data: unknown, keys: KeyPath): Generator<[KeyPath, string]> {
  if (typeof data === "string") yield [keys, data];
  else for (const [key, item] of Object.entries(data ?? {})) yield* stringsIn(item, [...keys, key]);
}

function checkReferences({ value, errorAt }: File, step: Step, index: number): void {
  const earlier = value.steps.slice(0, index).map(({ id }) => id);
  for (const field of ["prompt", "args", "check", "approve"] as const) {
    const known: Record<string, string[]> = {
      inputs: Object.keys(value.inputs ?? {}),
      steps: field === "check" ? [...earlier, step.id] : earlier,
    };
    for (const [keys, text] of stringsIn(step[field], ["steps", index, field])) {
      for (const { path } of referencesIn(text)) {
        const [group = "", name = ""] = path;
        if (known[group]?.includes(name)) continue;
        const usable = Object.entries(known).flatMap(([prefix, names]) => names.map((each) => `${prefix}.${each}`));
        throw errorAt(
          keys,
          `names ${group}.${name}, which is not known there`,
          `it may name: ${usable.join(", ") || "nothing"}`,
        );
      }
      const isCommand = field === "check" || (step.tool === "bash" && keys.at(-1) === "command");
      const fault = isCommand && misplacedPlaceholder(text);
      if (fault)
        throw errorAt(keys, `has a placeholder ${fault}`, "write it bare or in double quotes, and compare with `test`");
    }
  }
}

function checkStep(file: File, step: Step, index: number): void {
  const refuse = (keys: KeyPath, message: string): never => {
    throw file.errorAt(["steps", index, ...keys], message);
  };
  if (file.value.steps.findIndex(({ id }) => id === step.id) < index) refuse(["id"], "is used by an earlier step");
  if ((step.prompt === undefined) === (step.tool === undefined)) refuse([], "needs either a prompt or a tool");
  if (step.args && !step.tool) refuse(["args"], "belongs to a tool step");
  if (step.attempts && !step.prompt) refuse(["attempts"], "belongs to a prompt step");
  checkReferences(file, step, index);
}

/** `name` is a workflow's name or the path of its file. */
export function loadWorkflow(name: string, ctx: ExtensionContext): Workflow {
  const path = YAML_SUFFIX.test(name) ? resolvePath(name, ctx.cwd) : findWorkflows(ctx).get(name);
  if (!path || !existsSync(path)) {
    const where = ctx.isProjectTrusted() ? "" : " (a project's workflows need the project to be trusted)";
    throw new PierError("NO_SUCH_WORKFLOW", `there is no workflow "${name}"${where}`, { hint: "/workflow lists them" });
  }
  const file = readConfigFile(path, WORKFLOW_SCHEMA) as File;
  for (const [index, step] of file.value.steps.entries()) checkStep(file, step, index);
  return { ...file.value, name, path };
}

/** What was given, with defaults for the rest. */
export function resolveInputs({ inputs = {}, name }: Workflow, given: Record<string, string>): Record<string, unknown> {
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(inputs, key));
  const hint = `/workflow run ${name} ${Object.keys(inputs)
    .map((key) => `${key}=…`)
    .join(" ")}`;
  if (unknown) throw new PierError("BAD_INPUT", `${name} has no input "${unknown}"`, { hint });
  const entries = Object.entries(inputs).map(([key, input]) => {
    const value = given[key] ?? input.default;
    if (value === undefined) throw new PierError("BAD_INPUT", `${name} needs the input "${key}"`, { hint });
    return [key, value];
  });
  return Object.fromEntries(entries);
}
