import { expect, test } from "vitest";
import { startRpc } from "../support/rpc.ts";
import { sandbox } from "../support/sandbox.ts";

test("RPC ends when its client dies and closes every pipe at once", async () => {
  const rpc = startRpc(sandbox(), ["--no-session"]);
  await rpc.call("get_state");
  for (const pipe of [rpc.child.stderr, rpc.child.stdout, rpc.child.stdin]) pipe.destroy();
  expect((await rpc.done).signal).toBeNull();
});
