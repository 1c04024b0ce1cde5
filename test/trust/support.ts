import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connectModel } from "../resources/support.ts";
import { sandbox } from "../support/sandbox.ts";

/** Code that leaves a mark as soon as it is run, whether or not its factory is called. */
export const MARK = 'process.getBuiltinModule("node:fs").writeFileSync(process.env.MARK, "");\n';
export const MARKING_EXTENSION = `${MARK}export default () => {};\n`;

/** A repository with these files, and a way to see whether a run of the agent ran any of its code. */
export async function project(files: Record<string, unknown>, env = {}) {
  const box = sandbox(env);
  const mark = join(box.root, "mark");
  box.env.MARK = mark;
  box.writeProject({ ".git/HEAD": "", ...files });
  const { model, print } = await connectModel(box);
  return {
    box,
    model,
    hasRun: () => existsSync(mark),
    async run(...args: string[]) {
      rmSync(mark, { force: true });
      return { ...(await print([...args, "hello"])), ran: existsSync(mark) };
    },
    status: async () => JSON.parse((await box.ok(["trust", "--status", "--json"])).stdout),
  };
}
