import { lstatSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SettingsManager } from "../../src/base/settings/manager.ts";
import { connectModel } from "../resources/support.ts";
import { startRpc } from "../support/rpc.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";

test("a project's settings merge over the user's, from a subfolder too, but only when trusted", () => {
  const box = sandbox();
  box.writeAgent({ "settings.json": { compaction: { reserveTokens: 1 }, defaultTools: ["read", "bash"] } });
  const project = {
    compaction: { modelOverrides: { "p/m": { keepRecentTokens: 2 } } },
    defaultTools: ["-bash", "+grep"],
  };
  box.writeProject({
    ".git/HEAD": "",
    "sub/file": "",
    ".pi/settings.json": { ...project, defaultProjectTrust: "always", httpProxy: "http://x" },
  });
  const open = (options) => SettingsManager.create(join(box.project, "sub"), box.agentDir, options);

  const trusted = open({ projectTrusted: true });
  expect(trusted.getCompactionSettings({ provider: "p", id: "m" })).toEqual({
    enabled: true,
    reserveTokens: 1,
    keepRecentTokens: 2,
  });
  expect(trusted.getDefaultTools()).toEqual(["read", "grep"]);
  expect([trusted.getDefaultProjectTrust(), trusted.getSettings().httpProxy]).toEqual(["ask", undefined]);
  expect(open({}).getDefaultTools()).toEqual(["read", "bash"]);
  expect(() => open({}).setProjectPackages([])).toThrow("not trusted");
});

test("saving one key keeps an edit made by hand meanwhile, and a link stays a link", () => {
  const box = sandbox();
  const dotfiles = writeTree(join(box.root, "dotfiles"), { "pi.json": "{}" });
  symlinkSync(join(dotfiles, "pi.json"), join(box.writeAgent({}), "settings.json"));
  const settings = SettingsManager.create(box.project, box.agentDir);
  writeTree(dotfiles, { "pi.json": '{\n  // by hand\n  "retry": { "maxRetries": 9 }\n}\n' });
  settings.setRetryEnabled(false);
  expect(box.read(join(dotfiles, "pi.json"))).toBe(
    '{\n  // by hand\n  "retry": { "maxRetries": 9, "enabled": false }\n}\n',
  );
  expect(lstatSync(join(box.agentDir, "settings.json")).isSymbolicLink()).toBe(true);
});

test("a file that does not parse is reported, never overwritten, and stops an unattended run", async () => {
  const box = sandbox();
  const broken = '{\n  "packages": ["npm:gate"\n}';
  box.writeAgent({ "settings.json": broken });
  const settings = SettingsManager.create(box.project, box.agentDir);
  settings.setTheme("light");
  expect(settings.getTheme()).toBe("light");
  expect(settings.drainErrors().map(({ error }) => error.code)).toEqual(["INVALID_JSON", "INVALID_JSON"]);

  const { model, print } = await connectModel(box);
  expect(await print()).toMatchObject({ code: 1, stderr: expect.stringContaining("settings.json:3:1") });
  expect(model.requests).toEqual([]);
  expect(box.read(join(box.agentDir, "settings.json"))).toBe(broken);
});

test("a value of the wrong type is ignored with a warning, and a start writes nothing to the file", async () => {
  const box = sandbox();
  const saved = '\ufeff{\n  "retry": { "maxRetries": "many" }, // hm\n}';
  box.writeAgent({ "settings.json": saved });
  const { code, stderr } = await (await connectModel(box)).print();
  expect([code, stderr]).toEqual([
    0,
    expect.stringContaining('settings.json:2: "retry.maxRetries" must be a whole number'),
  ]);
  expect(box.read(join(box.agentDir, "settings.json"))).toBe(saved);
});

test("processes that save at the same moment all keep their key", async () => {
  const box = sandbox();
  const extension = `import { SettingsManager } from "@earendil-works/pi-coding-agent";
    export default () => { for (let n = 0; n < 10; n++) SettingsManager.create(".").set(process.env.KEY + n, n); };`;
  box.writeAgent({ "extensions/save.ts": extension });
  await Promise.all(["a", "b", "c", "d"].map((KEY) => startRpc(box, ["--no-session"], { env: { KEY } }).close()));
  expect(Object.keys(box.readJson(join(box.agentDir, "settings.json")))).toHaveLength(40);
});

test("the older names of Pi's keys still work, unless the present one is set", () => {
  const box = sandbox();
  const old = {
    queueMode: "all",
    websockets: true,
    transport: "sse",
    retry: { maxDelayMs: 5 },
    skills: { customDirectories: ["/x"] },
  };
  box.writeAgent({ "settings.json": old });
  const settings = SettingsManager.create(box.project, box.agentDir);
  expect(settings.getSettings()).toMatchObject({ steeringMode: "all", transport: "sse", skills: ["/x"] });
  expect([settings.getProviderRetrySettings().maxRetryDelayMs, settings.getDiagnostics()]).toEqual([5, []]);
});
