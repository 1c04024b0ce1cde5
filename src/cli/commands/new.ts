import { join, relative, resolve } from "node:path";
import { Argument, type Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { linkEditorTypes } from "../authoring/editor-types.ts";
import {
  forProject,
  planScaffold,
  resourceName,
  SCAFFOLD_KINDS,
  type Scaffold,
  type ScaffoldKind,
  writeScaffold,
} from "../authoring/scaffold.ts";
import { withExamples } from "../help.ts";
import { ask, canAsk, print, styled } from "../output.ts";

const USAGE = `run \`pi new <${SCAFFOLD_KINDS.join("|")}> <name>\``;

async function askFor(missing: string, question: string): Promise<string> {
  const answer = canAsk() && (await ask(question));
  if (answer) return answer;
  throw new PierError("MISSING_ARGUMENT", `the ${missing} is missing`, { hint: USAGE });
}

async function askForKind(): Promise<ScaffoldKind> {
  const answer = await askFor("kind", `What do you want to create (${SCAFFOLD_KINDS.join(", ")})?`);
  const kind = SCAFFOLD_KINDS.find((candidate) => candidate === answer.toLowerCase());
  if (kind) return kind;
  throw new PierError("UNKNOWN_KIND", `Pier has no template for "${answer}"`, { hint: USAGE });
}

function report(scaffold: Scaffold, dir: string, nextSteps: string[]): void {
  for (const file of scaffold.keys()) print(styled("green", "created "), relative(".", join(dir, file)));
  print("\nNext:");
  for (const step of nextSteps) print(`  ${step}`);
}

const hasTests = (scaffold: Scaffold): boolean => [...scaffold.keys()].some((file) => file.endsWith(".test.ts"));

function createPackage(scaffold: Scaffold, folder: string): void {
  const dir = resolve(folder);
  writeScaffold(scaffold, dir);
  linkEditorTypes(dir);
  report(scaffold, dir, [
    `cd ${folder}`,
    "pi dev",
    "pi check",
    ...(hasTests(scaffold) ? ["pi test"] : []),
    "pi publish",
  ]);
}

async function createInProject(whole: Scaffold): Promise<void> {
  const { keepTrust } = await import("../../loader/trust/keep.ts");
  const { isProjectTrusted } = await import("../../loader/trust/status.ts");
  const { currentPlace, targetScope } = await import("../packages/scopes.ts");
  const place = currentPlace();
  const { dir } = targetScope({ local: true }, place);
  const scaffold = forProject(whole, dir);
  const planned = [...scaffold].map(([file, text]) => ({ path: join(dir, file), text }));
  keepTrust(place, planned, () => writeScaffold(scaffold, dir));
  linkEditorTypes(dir);
  const test = hasTests(scaffold) ? [`pi test ${relative(".", dir)}`] : [];
  report(scaffold, dir, [...(isProjectTrusted(place) ? [] : ["pi trust"]), "pi", ...test]);
}

export function define(command: Command): void {
  withExamples(command, [
    "pi new extension word-count",
    "pi new package @me/toolbox      # one of each kind",
    "pi new skill deploy --local     # for this project only",
  ])
    .addArgument(new Argument("[kind]", "what to create").choices(SCAFFOLD_KINDS))
    .argument("[name]", "the package's name, which also names its folder")
    .option("-l, --local", "create it in this project's .pi/ instead")
    .action(
      async (givenKind: ScaffoldKind | undefined, givenName: string | undefined, options: { local?: boolean }) => {
        const kind = givenKind ?? (await askForKind());
        const name = givenName ?? (await askFor("name", `What is the ${kind} called?`));
        const scaffold = planScaffold(kind, name);
        await (options.local ? createInProject(scaffold) : createPackage(scaffold, resourceName(name)));
      },
    );
}
