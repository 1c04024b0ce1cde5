import { cpSync, existsSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { renderHomePage } from "../../src/registry/gallery/home-page.ts";
import { builtinTheme } from "../../src/ui/theme/builtin.ts";
import { openPage, overflowsSideways, PHONE } from "../support/browser.ts";
import { registry } from "../support/registry.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

const MARKUP = '</script><img src=x onerror="alert(1)">';

async function setUp() {
  const npm = await registry();
  const keywords = ["pi-package"];
  const dusk = { ...builtinTheme("dark"), name: "dusk", export: { pageBg: "#102030" } };
  const readme = `<p align="center"><img src="logo.png">&copy; &lt;b&gt;</p>\n\n# Dusk\n\n<script>alert(2)</script>\n\n[x](javascript:alert(3)) \`${"long".repeat(60)}\`\n\n| a | b |\n|-|-|\n| ${"wide".repeat(40)} | 2 |`;
  npm.publish(
    {
      name: "@acme/dusk",
      version: "1.0.0",
      description: `Evening ${MARKUP}`,
      keywords,
      homepage: "javascript:alert(4)",
    },
    { "themes/dusk.json": dusk, "README.md": readme },
  );
  npm.publish({ name: "kit", version: "1.0.0", description: "A kit", keywords });
  npm.publish({ name: "plain-library", version: "1.0.0" });
  const box = sandbox({ ...npm.env, npm_config_fetch_retries: "0" });
  const build = (...args: string[]) => box.run(["registry", "index", "--out", "site", ...args]);
  const listed = () => box.readJson("site/index.json").packages.map(({ name, version }) => `${name}@${version}`);
  return { npm, box, build, listed, home: pathToFileURL(`${box.project}/site/index.html`).href };
}

test("a rebuild fetches only what changed, and drops what is gone", async () => {
  const { npm, box, build, listed } = await setUp();
  await build();
  expect(listed()).toEqual(["@acme/dusk@1.0.0", "kit@1.0.0"]);
  npm.publish({ name: "kit", version: "1.1.0", keywords: ["pi-package"] });
  npm.requests.length = 0;
  expect((await build()).stdout).toContain("2 packages (1 read, 0 removed)");
  expect(npm.requests.filter(({ path }) => path.includes("dusk"))).toEqual([]);
  expect((await build("--title", "Ours")).stdout).toContain("0 read");
  expect(box.read(`site/${box.readJson("site/index.json").packages[0].page}`)).toContain("· Ours</title>");
  npm.packuments.delete("@acme/dusk");
  await build();
  expect([listed(), readdirSync(`${box.project}/site/packages`).length]).toEqual([["kit@1.1.0"], 2]);
  expect((await box.ok(["search", "kit", "--index", "site"])).stdout).toContain("npm:kit  1.1.0 · extension");
});

test("a list of sources may mix kinds, and one that fails keeps its page", async () => {
  const { npm, box, build, listed } = await setUp();
  box.writeProject({
    "list.txt": "\ufeff# ours\r\nnpm:kit  # the kit\r\n\r\n./mine\r\n",
    "mine/package.json": { name: "mine", version: "0.1.0" },
    "mine/prompts/go.md": "Go",
  });
  expect((await build("--from", "list.txt")).code).toBe(0);
  npm.intercept((_request, response) => response.writeHead(503).end());
  expect(await build("--from", "list.txt")).toMatchObject({ code: 1, stderr: expect.stringContaining("npm:kit") });
  expect(listed()).toEqual(["kit@1.0.0", "mine@0.1.0"]);
});

test("no credential and no path of this machine is published", async () => {
  const { npm, box, build } = await setUp();
  expect((await build("--registry", npm.url.replace("//", "//ann:hunter2@"))).code).toBe(0);
  const files = readdirSync(`${box.project}/site`, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.includes("."),
  );
  expect(files.filter((name) => new RegExp(`hunter2|${box.root}`).test(box.read(`site/${name}`)))).toEqual([]);
});

test("someone else's site is not overwritten", async () => {
  const { box, build } = await setUp();
  box.writeProject({ "site/index.html": "mine" });
  expect(await build()).toMatchObject({ code: 1, stderr: expect.stringContaining("OUTPUT_IN_USE") });
  expect([box.read("site/index.html"), existsSync(`${box.project}/site/index.json`)]).toEqual(["mine", false]);
});

test.for([
  ["a phone", PHONE],
  ["a desktop", {}],
] as const)("on %s, a visitor filters, opens a package and comes back", async ([, device], context) => {
  const { build, home } = await setUp();
  await build();
  const { page, problems } = await openPage(context, home, device);
  expect(await page.locator(".card h2").allTextContents()).toEqual(["@acme/dusk", "kit"]);
  await page.locator("label", { hasText: "themes" }).click();
  expect(await page.locator(".summary").allTextContents()).toEqual([`Evening ${MARKUP}`]);
  expect(await overflowsSideways(page)).toBe(false);

  await page.locator(".card").click();
  await page.waitForURL(/packages/);
  expect(await page.locator(".install code").textContent()).toBe("pi install npm:@acme/dusk");
  expect(await page.locator(".readme").innerText()).toMatch(/^© <b>\s+Dusk\s+<script>alert\(2\)<\/script>/);
  expect(await page.locator(".screen").evaluate((node) => node.style.background)).toBe("rgb(16, 32, 48)");
  expect(await page.locator("img, a[href^=javascript]").count()).toBe(0);
  expect(await overflowsSideways(page)).toBe(false);

  await page.goBack();
  await page.locator(".card").waitFor();
  expect(await page.locator("#count").textContent()).toBe("1 package");
  expect(problems).toEqual([]);
});

test("10,000 entries are searched with only a screenful drawn", async (context) => {
  const entries: any = Array.from({ length: 10_000 }, (_, index) => ({
    name: `kit-${index}`,
    description: index % 100 ? "Ordinary" : "Rare bird, like kit-9999",
    keywords: [],
    kinds: [index % 2 ? "skills" : "themes"],
    page: "packages/x.html",
  }));
  const dir = sandbox().writeProject({ "index.html": renderHomePage("Big", entries) });
  cpSync(`${ROOT}/assets/gallery`, dir, { recursive: true });
  const { page } = await openPage(context, pathToFileURL(`${dir}/index.html`).href);
  expect([await page.locator("#count").textContent(), await page.locator(".card").count()]).toEqual([
    "10,000 packages",
    30,
  ]);
  await page.getByRole("searchbox").fill("BIRD rare");
  await page.getByRole("button", { name: "Show more" }).click();
  expect([await page.locator("#count").textContent(), await page.locator(".card").count()]).toEqual([
    "100 packages",
    60,
  ]);
  await page.getByRole("searchbox").fill("kit-9999");
  expect(await page.locator(".card h2").first().textContent()).toBe("kit-9999");
});
