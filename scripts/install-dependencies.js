// Plain JavaScript, because it runs before there is anything to compile TypeScript with.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const root = dirname(import.meta.dirname);
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));
const { packages } = readJson("package-lock.json");
const { dependencies, devDependencies } = readJson("package.json");

function isInstalled(name) {
  const folder = `node_modules/${name}`;
  return existsSync(join(root, folder)) && readJson(folder, "package.json").version === packages[folder]?.version;
}

if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  // Under `npm install --global <git URL>` or `npm pack --dry-run`, npm passes its own mode down to this command.
  const command = "npm ci --ignore-scripts --include=dev --global=false --prefix=. --dry-run=false --loglevel=error";
  execSync(command, { cwd: root, stdio: ["ignore", process.stderr, process.stderr] });
}
