import { builtinProviders } from "@earendil-works/pi-ai/providers/all";
import { expect, test } from "vitest";
import listed from "../../src/core/models/builtin-providers.json" with { type: "json" };

// After an upgrade of pi-ai, the difference that this test prints is the edit to make.
test("builtin-providers.json names every variable that could configure a provider", async () => {
  const variables = {};
  for (const provider of builtinProviders()) {
    const consulted = new Set();
    const ctx = { env: async (name) => void consulted.add(name), fileExists: async () => true };
    expect(await provider.auth.apiKey?.resolve({ ctx, signal: new AbortController().signal })).toBeUndefined();
    variables[provider.id] = [...consulted];
  }
  expect(listed).toEqual(variables);
});
