import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { UNSUPPORTED_METHODS } from "../../src/core/extensions/api.ts";
import { EVENT_NAMES, UNSUPPORTED_EVENTS } from "../../src/core/extensions/known-events.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";

const page = readFileSync(join(ROOT, "docs/extension-api.md"), "utf8");

function listed(heading: string, ...labels: string[]) {
  const section = page.split(/^### /m).find((text) => text.startsWith(`${heading}\n`));
  const items = section.split(/^- /m).filter((item) => labels.some((label) => item.startsWith(`**${label}:**`)));
  return [...items.join().matchAll(/`(\w+)`/g)].map(([, name]) => name).sort();
}

/** Reports each object's members, and the functions that do nothing but refuse. */
const PROBE = `
import { writeFileSync } from "node:fs";
import * as agent from "@earendil-works/pi-coding-agent";
import * as core from "@earendil-works/pi-agent-core";
import refusing from "./refusing.json";

function members(object) {
  if (!object || object === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(object).filter((name) => !/^(constructor|default|__esModule)$/.test(name));
  return [...own, ...members(Object.getPrototypeOf(object))];
}

export default (pi) => pi.registerCommand("probe", {
  async handler(_, ctx) {
    const objects = { pi, ctx, "ctx.ui": ctx.ui, "ctx.sessionManager": ctx.sessionManager,
      "ctx.modelRegistry": ctx.modelRegistry, "pi-coding-agent": agent, "pi-agent-core": core };
    const found = {};
    for (const [heading, object] of Object.entries(objects)) {
      const codes = [];
      for (const name of refusing[heading]) codes.push(await (async () => object[name]())().catch((error) => error.code));
      const names = members(object);
      const stubs = names.filter((name) => typeof object[name] === "function" && /^[^{]*\\{\\s*throw \\S*unsupported\\(/.test(
        Function.prototype.toString.call(object[name])));
      found[heading] = { names, codes, stubs, unset: names.filter((name) => object[name] === undefined) };
    }
    writeFileSync("found.json", JSON.stringify(found));
  },
});`;

/** The classes have public members for Pier's own use as well. */
const EXACT = ["pi", "ctx", "ctx.ui", "pi-coding-agent", "pi-agent-core"];
const HEADINGS = [...EXACT, "ctx.sessionManager", "ctx.modelRegistry"];

describe("docs/extension-api.md", () => {
  let found;

  beforeAll(async () => {
    const box = createSandbox();
    const refusing = Object.fromEntries(HEADINGS.map((heading) => [heading, listed(heading, "Not supported")]));
    box.writeProject({ "probe.ts": PROBE, "refusing.json": refusing });
    await box.ok(["--no-session", "-e", "./probe.ts", "-p", "/probe"]);
    found = box.readJson("found.json");
    return () => box.dispose();
  });

  test("lists the events", () => {
    expect(listed("Events", "Supported", "Pier only")).toEqual([...EVENT_NAMES].sort());
    expect(listed("Events", "Not supported")).toEqual([...UNSUPPORTED_EVENTS].sort());
  });

  test.each(HEADINGS)("lists the members of %s", (heading) => {
    const { names, codes, stubs, unset } = found[heading];
    const working = listed(heading, "Supported", "Pier only");
    const refusing = listed(heading, "Not supported");
    expect(working.length).toBeGreaterThan(0);
    expect(names).toEqual(expect.arrayContaining([...working, ...refusing]));
    if (EXACT.includes(heading)) expect([...new Set(names)].sort()).toEqual([...working, ...refusing].sort());
    if (heading.startsWith("pi-")) expect(unset).toEqual([]);
    expect(codes).toEqual(refusing.map(() => "UNSUPPORTED_API"));
    expect(refusing).toEqual(expect.arrayContaining(stubs));
  });

  test("lists every method of pi that refuses", () => {
    expect(listed("pi", "Not supported")).toEqual([...UNSUPPORTED_METHODS].sort());
  });
});
