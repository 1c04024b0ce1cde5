import { expect, test } from "vitest";
import { extensionSource, registry } from "../support/registry.ts";
import { sandbox } from "../support/sandbox.ts";

const SKILL = { "skills/review/SKILL.md": "---\nname: review\ndescription: Reviews code\n---\nLook closely." };

async function setUp() {
  const npm = await registry();
  const publish = (name: string, description: string, files?, fields = {}) =>
    npm.publish({ name, version: "1.0.0", description, keywords: ["pi-package"], ...fields }, files);
  const box = sandbox({ ...npm.env, npm_config_fetch_retries: "0" });
  const search = async (...args: string[]) =>
    JSON.parse((await box.ok(["search", ...args, "--json"])).stdout).map(({ name }) => name);
  const searches = () => npm.requests.filter(({ path }) => path === "/-/v1/search").length;
  return { npm, box, publish, search, searches };
}

test("finds Pi packages only, and their text cannot drive the terminal", async () => {
  const { box, publish } = await setUp();
  publish("pi-review", "Reviews\x1b[2J code\nwell", undefined, { author: "Ann <ann@example.com>" });
  publish("review-lib", "Reviews code", undefined, { keywords: [] });
  expect((await box.ok(["search", "review"])).stdout).toBe(
    "npm:pi-review  1.0.0 · Ann · just now\n  Reviews code well\n",
  );
  const none = await box.ok(["search", "zebra"]);
  expect([none.stdout, none.stderr]).toEqual(["", expect.stringContaining("No package matches")]);
});

test("--type goes by what a package holds, not by what it says", async () => {
  const { publish, search } = await setUp();
  publish("says-skill", "A skill for review", { "x.ts": extensionSource("x") }, { pi: { extensions: ["x.ts"] } });
  publish("declared", "review", SKILL, { pi: { skills: ["skills"] } });
  publish("conventional", "review", SKILL);
  expect(await search("review", "--type", "skill")).toEqual(["declared", "conventional"]);
  expect(await search("--type", "extension")).toEqual(["says-skill"]);
});

test("asks once in five minutes, and falls back on that answer when the registry refuses", async () => {
  const { npm, box, publish, search, searches } = await setUp();
  publish("kit-a", "kit");
  await search("kit");
  publish("kit-b", "kit");
  expect([await search("kit"), searches()]).toEqual([["kit-a"], 1]);
  expect(await search("kit", "--refresh")).toEqual(["kit-a", "kit-b"]);
  npm.intercept((_request, response) => response.writeHead(429).end());
  const stale = await box.ok(["search", "kit", "--refresh"]);
  expect([stale.stdout, stale.stderr]).toEqual([expect.stringContaining("kit-b"), expect.stringContaining("HTTP 429")]);
  expect(await box.run(["search", "other"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("limiting requests"),
  });
});

test("an empty answer is not kept", async () => {
  const { publish, search } = await setUp();
  expect(await search("kit")).toEqual([]);
  publish("kit", "kit");
  expect(await search("kit")).toEqual(["kit"]);
});

test("fetches a second page only when the limit needs it", async () => {
  const { publish, search, searches } = await setUp();
  for (let index = 0; index < 300; index++) publish(`kit-${index}`, "kit", {});
  expect([(await search("kit")).length, searches()]).toEqual([20, 1]);
  expect([(await search("kit", "--limit", "400")).length, searches()]).toEqual([300, 3]);
});

test("a registry without the keywords qualifier is filtered here", async () => {
  const { npm, publish, search } = await setUp();
  publish("@team/notes", "Keeps Notes", undefined, { keywords: ["pi-package", "memory"] });
  publish("notes-lib", "notes", undefined, { keywords: ["memory"] });
  npm.intercept((request, response) => request.url?.includes("keywords") && response.end('{"objects":[]}'));
  expect(await search("MEMORY", "notes")).toEqual(["@team/notes"]);
});

test("malformed results are skipped, and a registry with no search is named", async () => {
  const { npm, box, search } = await setUp();
  const hits = [
    null,
    { package: 3 },
    { package: { name: "a b", keywords: ["pi-package"] } },
    { package: { name: "ok", keywords: "x, pi-package", description: 7, date: "?" } },
  ];
  const stop = npm.intercept((_request, response) => response.end(JSON.stringify({ objects: hits })));
  expect(await search("x")).toEqual(["ok"]);
  stop();
  npm.intercept((_request, response) => response.writeHead(404).end());
  expect(await box.run(["search", "y"])).toMatchObject({ code: 1, stderr: expect.stringContaining("has no search") });
});

test("reads an index from disk or the web, and refuses a newer one by name", async () => {
  const { npm, box, search } = await setUp();
  const entry = (name: string, description: string, kinds: string[]) => ({
    name,
    source: `npm:${name}`,
    description,
    kinds,
  });
  const index = {
    format: "pier-index",
    version: 1,
    packages: [entry("a", "dusk tones", ["themes"]), entry("dusk-kit", "", ["skills"]), entry("dusk", "", ["themes"])],
  };
  box.writeProject({ "site/index.json": index, "new.json": { ...index, version: 2 }, "other.json": {} });
  expect(await search("dusk", "--index", "site")).toEqual(["dusk", "dusk-kit", "a"]);
  npm.intercept((request, response) => request.url === "/site/index.json" && response.end(JSON.stringify(index)));
  expect(await search("dusk", "--type", "theme", "--index", `${npm.url}site`)).toEqual(["dusk", "a"]);
  expect((await box.run(["search", "--index", "new.json"])).stderr).toContain("version 2 index");
  expect((await box.run(["search", "--index", "other.json"])).stderr).toContain("not a package index");
});

/** As npmjs.org is reported to behave: it limits the query's length, and serves the first page again at some offset. */
async function likeNpmjs(descriptions: string[]) {
  const setup = await setUp();
  const objects = descriptions.map((description, index) => ({
    package: { name: `kit-${index}`, version: "1.0.0", description, keywords: ["pi-package"] },
  }));
  setup.npm.intercept((request, response) => {
    const text = new URL(request.url ?? "", setup.npm.url).searchParams.get("text") ?? "";
    return response.writeHead(text.length < 2 || text.length > 64 ? 400 : 200).end(JSON.stringify({ objects }));
  });
  return setup;
}

test("a long query is cut to fit, and hits that show none of its words are dropped", async () => {
  const { search, searches } = await likeNpmjs(["popular", "fetch files", "web fetch", ...Array(247).fill("other")]);
  expect(await search("web", "fetch", "author:ann", "--limit", "2")).toEqual(["kit-2", "kit-1"]);
  expect([await search("x".repeat(70)), searches()]).toEqual([[], 2]);
});

test("paging ends where the registry starts over", async () => {
  const { search, searches } = await likeNpmjs(Array(250).fill("kit"));
  expect([(await search("--limit", "5000")).length, searches()]).toEqual([250, 2]);
});
