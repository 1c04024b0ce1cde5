/*
 * Oxc's module transform turns each use of an imported name into a member access, and opens its output with one
 * statement for each export and import. This reads those statements, so that they can be linked without waiting.
 */

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
const STATEMENT = new RegExp(
  String.raw`\s*(?:${[
    String.raw`Object\.defineProperty\(__vite_ssr_exports__, (?<exported>${STRING}), \{[^{]*\{\s*return (?<value>.*);\s*\}\s*\}\);`,
    String.raw`const (?<binding>__vite_ssr_import_\d+__) = await __vite_ssr_import__\((?<specifier>${STRING})(?:${STRING}|[^")])*\);`,
    String.raw`__vite_ssr_exportAll__\((?<star>\w+)\);`,
    `${STRING};`,
    "(?://|#!).*",
    String.raw`/\*[^]*?\*/`,
  ].join("|")})`,
  "gy",
);

export interface ModuleHeader {
  imports: string[];
  stars: number[];
  /** One line that binds the imports and defines the exports. */
  code: string;
  /** How much of the transform's output it replaces. */
  length: number;
}

/** A string literal as the code generator wrote it. JSON lacks some of its escapes. */
function parseString(literal: string): string {
  return literal.includes("\\") ? new Function(`return ${literal}`)() : literal.slice(1, -1);
}

/** With `isLenient`, an export that a cycle reads too early is undefined, as TypeScript extensions can expect from Pi. */
export function readModuleHeader(output: string, isLenient: boolean): ModuleHeader {
  const header: ModuleHeader = { imports: [], stars: [], code: "", length: 0 };
  const bindings: string[] = [];
  for (const match of output.matchAll(STATEMENT)) {
    const { exported, value, binding, specifier, star } = match.groups ?? {};
    if (exported)
      header.code += `__pier_export__(${exported},()=>${isLenient ? `{try{return ${value}}catch{}}` : value});`;
    if (star) header.stars.push(bindings.lastIndexOf(star));
    if (binding && specifier) {
      header.code += `const ${binding}=__pier_imports__[${bindings.length}];`;
      header.imports.push(parseString(specifier));
      bindings.push(binding);
    }
    header.length += match[0].length;
  }
  return header;
}

const DEFAULT_IMPORT = /\bimport\s+([\w$]+)\s*(?:,[^"']{0,500})?\bfrom\s*["']([^"']+)["']/g;
const DEFAULT_ACCESS = /__vite_ssr_import_(\d+)__\.default(?![\w$])/g;

/**
 * V8 quotes source text in errors such as "x.y is not a function", and some code recognises an error by that text.
 * So a default import is read through a getter of the name that `source` gave it, padded to keep the columns.
 * With `orWhole`, a module without a default export stands for it, as TypeScript extensions can expect from Pi.
 */
export function nameDefaultImports(
  source: string,
  header: ModuleHeader,
  body: string,
  orWhole: boolean,
): [getters: string, body: string] {
  const names = new Map([...source.matchAll(DEFAULT_IMPORT)].map(([, name, specifier]) => [specifier, name]));
  const getters = new Set<string>();
  const named = body.replace(DEFAULT_ACCESS, (access, index: string) => {
    const name = names.get(header.imports[Number(index)]);
    if (!name) return access;
    const binding = `__vite_ssr_import_${index}__`;
    const value = orWhole ? `"default" in ${binding}?${access}:${binding}` : access;
    getters.add(`const __import_${index}__={get ${name}(){return ${value}}};`);
    return `__import_${index}__.${name}`.padEnd(access.length);
  });
  return [[...getters].join(""), named];
}
