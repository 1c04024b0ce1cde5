/* From `pi new` to `pi rollback`, against the real Verdaccio that `pi registry serve` fetches from npm. */
import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { createSandbox, sandbox, writeTree } from "../support/sandbox.ts";
import { CORPUS_AGENT_DIR } from "./downloads.ts";

const server = createSandbox();
let url: string;
let token: string;

/** It runs with the developer's own npm configuration, and keeps Verdaccio with the suite's other downloads. */
async function serve(name: string, ...flags: string[]) {
  const args = [
    "--agent-dir",
    CORPUS_AGENT_DIR,
    "registry",
    "serve",
    "--port",
    "0",
    "--dir",
    `${server.root}/${name}`,
    ...flags,
  ];
  const started = server.start(args, { env: { npm_config_registry: undefined, ...process.env } });
  const address = vi.waitUntil(() => /http\S+/.exec(started.output.stdout)?.[0], { timeout: 240_000 });
  const failed = started.done.then(({ stderr }) => stderr);
  const outcome = await Promise.race([address, failed]);
  expect(outcome).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  return { ...started, url: outcome };
}

function signUp(registry: string, name: string, headers = {}) {
  return fetch(`${registry}-/user/org.couchdb.user:${name}`, {
    method: "PUT",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify({ name, password: "correct horse" }),
  });
}

function logIn(box, registry = url, secret = token) {
  box.env.npm_config_registry = registry;
  writeTree(box.home, { ".npmrc": `${registry.replace("http:", "")}:_authToken=${secret}\n` });
}

beforeAll(async () => {
  ({ url } = await serve("open"));
  ({ token } = await (await signUp(url, "ann")).json());
});
afterAll(() => server.dispose());

const CASES = [
  {
    kind: "extension",
    file: "extensions/my-extension.ts",
    revise: (text: string) => text.replace("Count the words in a text exactly.", "SECOND EDITION"),
    prompt: "hello",
    seen: "my_extension_count",
  },
  {
    kind: "skill",
    file: "skills/my-skill/SKILL.md",
    revise: (text: string) => `${text}\nSECOND EDITION\n`,
    prompt: "/skill:my-skill go",
    seen: "Release notes",
  },
];

test.for(CASES)("the whole path, for $kind", async ({ kind, file, revise, prompt, seen }) => {
  const name = `my-${kind}`;
  const author = sandbox();
  const inPackage = { cwd: `${author.project}/${name}` };
  logIn(author);
  await author.ok(["new", kind, name]);
  await author.ok(["check"], inPackage);
  if (kind === "extension") await author.ok(["test"], inPackage);
  await author.ok(["publish"], inPackage);

  const { box: user, model } = await sandboxWithModel(() => "ok");
  user.env.npm_config_registry = url;
  const sentToModel = async () => {
    await user.ok(["-p", prompt]);
    return JSON.stringify(model.requests.at(-1)?.body);
  };
  const found = JSON.parse((await user.ok(["search", "MY", "--type", kind, "--json"])).stdout);
  expect(found).toMatchObject([{ source: `npm:${name}`, version: "0.1.0" }]);
  expect((await user.ok(["info", name])).stdout).toContain(`1 ${kind}\n`);
  await user.ok(["install", `npm:${name}`]);
  expect(await sentToModel()).toContain(seen);

  author.writeProject({
    [`${name}/${file}`]: revise(author.read(`${name}/${file}`)),
    [`${name}/package.json`]: { ...author.readJson(`${name}/package.json`), version: "0.2.0" },
  });
  await author.ok(["publish"], inPackage);
  expect(await sentToModel()).not.toContain("SECOND EDITION");
  await user.ok(["update"]);
  expect(await sentToModel()).toContain("SECOND EDITION");
  await user.ok(["rollback"]);
  const afterRollback = await sentToModel();
  expect([afterRollback.includes(seen), afterRollback.includes("SECOND EDITION")]).toEqual([true, false]);

  await user.ok(["registry", "index", "--out", "site"]);
  expect(user.readJson("site/index.json").packages).toContainEqual(expect.objectContaining({ name, version: "0.2.0" }));
});

test("publishing needs a login", async () => {
  const box = sandbox();
  logIn(box, url, "not-a-token");
  await box.ok(["new", "prompt", "uninvited"]);
  expect((await box.run(["publish", "uninvited"])).code).not.toBe(0);
  expect((await fetch(`${url}uninvited`)).status).toBe(404);
});

test("a page from another site cannot make an account", async () => {
  expect((await signUp(url, "eve", { origin: "https://example.com" })).status).toBe(403);
  const [response] = await once(request(url, { headers: { host: "example.com" } }).end(), "response");
  expect(response.resume().statusCode).toBe(403);
});

test("accounts outlast a restart, --no-signup refuses new ones, and --private hides packages", async () => {
  const first = await serve("closed");
  const { token: secret } = await (await signUp(first.url, "bob")).json();
  first.child.kill("SIGTERM");
  expect((await first.done).code).toBe(0);

  const closed = await serve("closed", "--no-signup", "--private");
  expect((await signUp(closed.url, "eve")).ok).toBe(false);
  const member = sandbox();
  logIn(member, closed.url, secret);
  await member.ok(["new", "prompt", "internal"]);
  await member.ok(["publish", "internal"]);
  await member.ok(["info", "npm:internal"]);
  expect((await sandbox().run(["info", "npm:internal", "--registry", closed.url])).stderr).toContain("npm login");
});

test("--upstream passes on other packages, but never your scope", async () => {
  const box = sandbox();
  logIn(box);
  for (const name of ["shared", "@acme/shadow"]) {
    box.writeProject({
      "kit/package.json": { name, version: "9.0.0", description: "x", keywords: ["pi-package"] },
      "kit/prompts/go.md": "Go",
    });
    await box.ok(["publish", "kit"]);
  }
  const proxy = await serve("proxy", "--upstream", url, "--scope", "@acme");
  const statuses = await Promise.all(
    ["shared", "@acme%2fshadow"].map(async (name) => (await fetch(proxy.url + name)).status),
  );
  expect(statuses).toEqual([200, 404]);
});

test("it starts again after npm has been pointed at it", async () => {
  const first = await serve("again");
  first.child.kill("SIGTERM");
  await first.done;
  const { port } = new URL(first.url);
  vi.stubEnv("npm_config_registry", first.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await serve("again", "--port", port)).url).toBe(first.url);
});
