import { join } from "node:path";
import type { Plugin } from "rolldown";
import variablesByProvider from "../../src/core/models/builtin-providers.json" with { type: "json" };
import { sourceDir } from "./places.ts";

type Rewrite = [pattern: RegExp, replacement: string];

const PROVIDER_ENTRY = "\0provider:";
const LEAN_HEADERS = JSON.stringify(join(sourceDir, "core", "models", "http", "lean-headers.ts"));

/** pi-ai hides these imports from bundlers meant for browsers. Spelt out, each becomes a chunk. */
const hiddenImport = (helper: string): Rewrite => [
  new RegExp(String.raw`${helper}\("(\./[\w-]+)\.ts"\)`, "g"),
  'import("$1.js")',
];
const hiddenBuiltin: Rewrite = [
  /import\(__rewriteRelativeImportExtension\(specifier\)\)/g,
  "Promise.resolve(process.getBuiltinModule(specifier))",
];

/* The first mention of `Headers`, `FormData` or `ReadableStream` loads Node's fetch. pi-ai sends only JSON text. */
const leanHeaders: Rewrite = [/^(?=[\s\S]*\bHeaders\b)/g, `import { LeanHeaders as Headers } from ${LEAN_HEADERS};`];
const onlyJsonBodies: Rewrite[] = [
  [/\bbody instanceof FormData/g, "false"],
  [/globalThis\.ReadableStream\b/g, "undefined"],
];

/** Pier's `fetch` brings an encoder that remembers the previous request. Any other gets the usual text. */
const encoderOfFetch: Rewrite = [
  /__classPrivateFieldGet\(this, _\w+_encoder, "f"\)\.call\(this, \{ body, headers \}\)/g,
  '(this.fetch.encodeJson ? { bodyHeaders: { "content-type": "application/json" }, body: this.fetch.encodeJson(body) } : $&)',
];

/** Every text of a conversation is searched for lone surrogates at every request. */
const skipWellFormedText: Rewrite = [/return text\.replace\(/g, "return text.isWellFormed() ? text : text.replace("];

/** An SDK's client builds an object for each of its hundreds of endpoints. Unmentioned, they leave the bundle. */
const onlyEndpoints = (kept: string): Rewrite[] => [
  [new RegExp(String.raw`^ +this\.(?!(?:${kept}) )\w+ = new \w*API\.\w+\(this(\._client)?\);\n`, "gm"), ""],
  [/^ *(OpenAI|Anthropic|Beta)\.[A-Z]\w+ = [A-Z]\w+;\n/gm, ""],
];

/** pi-ai calls `create` with a key, and none of the helpers or other sign-ins that make up most of an SDK. */
const withoutImports = (files: string): Rewrite => [
  new RegExp(String.raw`^(import|export) .* from "[./\w-]*/(${files})\.mjs";\n`, "gm"),
  "",
];

const REWRITES: Record<string, Rewrite[]> = {
  "@earendil-works/pi-ai/dist/auth/oauth/load.js": [hiddenImport("importOAuthModule")],
  "@earendil-works/pi-ai/dist/api/bedrock-converse-stream.lazy.js": [hiddenImport("importNodeOnlyApi")],
  "@earendil-works/pi-ai/dist/auth/context.js": [hiddenBuiltin],
  "@earendil-works/pi-ai/dist/env-api-keys.js": [hiddenBuiltin],
  "@earendil-works/pi-ai/dist/utils/sanitize-unicode.js": [skipWellFormedText],
  "openai/client.mjs": [
    encoderOfFetch,
    ...onlyJsonBodies,
    ...onlyEndpoints("chat|responses"),
    withoutImports("workload-identity-auth"),
  ],
  "openai/resources/chat/completions/completions.mjs": [withoutImports(String.raw`ChatCompletion\w+`)],
  "openai/resources/responses/responses.mjs": [withoutImports("ResponseStream")],
  "openai/internal/headers.mjs": [leanHeaders],
  "openai/internal/utils/log.mjs": [leanHeaders],
  "@anthropic-ai/sdk/client.mjs": [leanHeaders, encoderOfFetch, ...onlyJsonBodies, ...onlyEndpoints("beta")],
  "@anthropic-ai/sdk/resources/beta/beta.mjs": onlyEndpoints("messages"),
  "@anthropic-ai/sdk/resources/beta/messages/messages.mjs": [
    withoutImports("BetaMessageStream|BetaToolRunner"),
    [/^ *Messages\.BetaToolRunner = .*\n/gm, ""],
  ],
  "@anthropic-ai/sdk/core/middleware.mjs": [leanHeaders],
  "@anthropic-ai/sdk/internal/headers.mjs": [leanHeaders],
  "@anthropic-ai/sdk/internal/utils/log.mjs": [leanHeaders],
};

/** Makes pi-ai and the vendors' SDKs work, and start quickly, in a bundle. A rewrite that misses fails the build. */
export function piAiRewritesPlugin(): Plugin {
  return {
    name: "pi-ai-rewrites",
    transform: {
      filter: { id: /[\\/]node_modules[\\/](openai|@anthropic-ai|@earendil-works[\\/]pi-ai)[\\/]/ },
      handler(source, id) {
        const file = id.replaceAll("\\", "/").replace(/.*\/node_modules\//, "");
        let code = source;
        for (const [pattern, replacement] of REWRITES[file] ?? []) {
          if (code.search(pattern) === -1) this.error(`${file} has changed: nothing matches ${pattern}`);
          code = code.replace(pattern, replacement);
        }
        return { code, moduleSideEffects: file.startsWith("@earendil-works/") ? null : false };
      },
    },
  };
}

/** One chunk for each built-in provider, so that using one does not load the catalogue of all. */
export function providerEntriesPlugin(): Plugin {
  return {
    name: "provider-entries",
    buildStart() {
      for (const id of Object.keys(variablesByProvider)) {
        this.emitFile({ type: "chunk", id: `${PROVIDER_ENTRY}${id}`, fileName: `provider-${id}.cjs` });
      }
    },
    resolveId: { filter: { id: /^\0provider:/ }, handler: (id) => id },
    load: {
      filter: { id: /^\0provider:/ },
      async handler(id) {
        const specifier = `@earendil-works/pi-ai/providers/${id.slice(PROVIDER_ENTRY.length)}`;
        const factory = Object.keys(await import(specifier)).find((name) => name.endsWith("Provider"));
        return `export { ${factory} as create } from "${specifier}";`;
      },
    },
  };
}
