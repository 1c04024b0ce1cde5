/** A file as a script whose value is a function. Its first line also holds the wrapper, so that lines keep their numbers. */
export interface CompiledFile {
  /** `async` is an ES module with top-level `await`. */
  format: "module" | "async" | "commonjs";
  code: string;
  /** Static imports in order. The code receives their namespaces in this order. */
  imports: string[];
  /** Indexes into `imports` of each `export * from`. */
  stars: number[];
  /** Literal specifiers that are loaded only if the code gets there. */
  lazyImports: LazyImport[];
  /** Whether the code may build an `import()` from a string. Only Node's own compiler can serve that. */
  evalsImport: boolean;
  usesImportMeta: boolean;
}

export interface LazyImport {
  specifier: string;
  kind: "dynamic" | "require";
}

/** Counted from 1. */
export interface Position {
  line: number;
  column: number;
}

export const COMMONJS_VARIABLES = ["exports", "require", "module", "__filename", "__dirname"];

export function isTypeScript(path: string): boolean {
  return /\.(?:[cm]?ts|tsx)$/.test(path);
}

/** Where a file fails to compile, or which import of it does not resolve. */
export interface SourceFault extends Error {
  source: { path: string; position?: Position; specifier?: string };
}

export function isSourceFault(error: unknown): error is SourceFault {
  return error instanceof Error && typeof (error as Partial<SourceFault>).source?.path === "string";
}

/** As in Node, whatever is not JSON or a native addon is taken for code. */
export function isScript(path: string): boolean {
  return !/\.(?:json|node)$/.test(path);
}

/** Takes the compiler's names for imports and exports out of an error's text. */
export function withoutImportNames(text: string): string {
  return text
    .replace(/\(0 ?, (__\w+__\.[\w$]+)\)/g, "$1")
    .replace(/__(?:vite_ssr_)?import_\d+__\./g, "")
    .replaceAll("__vite_ssr_export_default__", "default");
}
