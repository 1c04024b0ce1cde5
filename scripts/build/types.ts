/*
 * Writes dist/types: Pier's declarations with those of the libraries that it bundles. Nobody who uses Pier has these
 * libraries installed, so imports between the declarations are made relative.
 */
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { distDir, librariesDir, rootDir } from "./places.ts";

const typesDir = join(distDir, "types");
const emittedDir = join(distDir, "emitted");
const aiDir = join(librariesDir, "@earendil-works", "pi-ai");

/** What an extension may import, and so what `pi new` points an editor at. */
const MODULES: Record<string, string> = {
  "pier-agent": join(emittedDir, "src/sdk/index.d.ts"),
  "pier-agent/testing": join(emittedDir, "src/sdk/testing/index.d.ts"),
  "@earendil-works/pi-coding-agent": join(emittedDir, "src/sdk/index.d.ts"),
  "@earendil-works/pi-agent-core": join(emittedDir, "src/sdk/host/agent-core.d.ts"),
  "@earendil-works/pi-ai": join(emittedDir, "src/sdk/host/ai.d.ts"),
  "@earendil-works/pi-ai/compat": join(aiDir, "dist/compat.d.ts"),
  "@earendil-works/pi-tui": join(librariesDir, "@earendil-works/pi-tui/dist/index.d.ts"),
  typebox: join(librariesDir, "typebox/build/index.d.mts"),
  "typebox/value": join(librariesDir, "typebox/build/value/index.d.mts"),
  "typebox/compile": join(librariesDir, "typebox/build/compile/index.d.mts"),
};

/** The vendors' SDKs are left out: their declarations are many megabytes, and only provider options mention them. */
const SHIPPED_LIBRARY = /^(?:@earendil-works\/|typebox|marked$)/;
const SPECIFIER = /((?:\bfrom|\bimport|\bdeclare module)\s*\(?\s*)["']([^"'\n]+)["']/g;

function declarationOf(specifier: string, importer: string): string | undefined {
  if (!specifier.startsWith(".") && !SHIPPED_LIBRARY.test(specifier)) return undefined;
  const file = specifier.startsWith(".") ? join(dirname(importer), specifier) : libraryFile(specifier);
  const declaration = file.replace(/\.(m?)[jt]s$/, ".d.$1ts").replace(".esm.d.", ".d.");
  return existsSync(declaration) ? declaration : undefined;
}

function libraryFile(specifier: string): string {
  const { pathname } = new URL(import.meta.resolve(specifier));
  return join(librariesDir, decodeURIComponent(pathname.slice(pathname.lastIndexOf("/node_modules/") + 14)));
}

function destinationOf(file: string): string {
  const isOwn = file.startsWith(emittedDir);
  return isOwn
    ? join(typesDir, "declarations", relative(emittedDir, file))
    : join(typesDir, "declarations", relative(librariesDir, file));
}

function specifierFor(from: string, declaration: string): string {
  return `./${relative(dirname(from), destinationOf(declaration))}`
    .replaceAll("\\", "/")
    .replace(/\.d\.(m?)ts$/, ".$1js");
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function copyReachable(roots: string[]): void {
  const files = new Set(roots);
  for (const file of files) {
    const text = readFileSync(file, "utf8").replace(SPECIFIER, (whole, lead: string, specifier: string) => {
      const target = declarationOf(specifier, file);
      if (target) files.add(target);
      return target ? `${lead}"${specifierFor(destinationOf(file), target)}"` : whole;
    });
    write(destinationOf(file), text.replace(/^\/\/# sourceMappingURL=.*/m, ""));
  }
}

export async function writeTypes(): Promise<void> {
  const tsc = join(librariesDir, "typescript", "bin", "tsc");
  await promisify(execFile)(process.execPath, [tsc, "-p", "tsconfig.types.json", "--outDir", emittedDir], {
    cwd: rootDir,
  });
  copyReachable(Object.values(MODULES));
  rmSync(emittedDir, { recursive: true });
  for (const [name, declaration] of Object.entries(MODULES)) {
    const path = join(typesDir, `${name}.d.ts`);
    write(path, `export * from "${specifierFor(path, declaration)}";\n`);
  }
  for (const name of ["@types/node", "undici-types"]) {
    cpSync(join(librariesDir, name), join(typesDir, name), { recursive: true });
  }
}
