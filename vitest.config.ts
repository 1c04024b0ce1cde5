import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // Tests mostly wait for the commands that they start, so even two cores have room for more than one file.
    maxWorkers: "150%",
    projects: [
      { test: { name: "offline", include: ["test/**/*.test.ts"], exclude: ["test/corpus/**"], ...timeouts } },
      { test: { name: "corpus", include: ["test/corpus/**/*.test.ts"], ...timeouts } },
    ],
  },
});
