import * as fs from "node:fs";
import { join, posix } from "node:path";
import { errorCode } from "../../base/errors.ts";
import { uniqueSuffix } from "../../base/files.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { integrityOf } from "../digest.ts";
import { type Manifest, readManifest } from "../manifest.ts";
import type { Session } from "../session.ts";
import type { StoredSource } from "../source.ts";
import { ensureContent } from "./content.ts";
import { type FileIndex, STORE_MTIME_SECONDS, walk } from "./files.ts";
import { locator, packageFolder } from "./layout.ts";
import { lockedOrigin } from "./origin.ts";
import type { Tree } from "./paths.ts";
import { foldersOf, innerTarget } from "./safe-paths.ts";
import { type InstallScript, installScriptsOf, runInstallScripts } from "./scripts.ts";

export interface TreeIndex extends FileIndex {
  /** The install scripts that the tree has, such as `esbuild (postinstall)`. */
  scripts: string[];
  /** By path, once scripts have run: their work is in no archive. */
  hashes?: [path: string, integrity: string][];
}

function copyFile(from: string, to: string): void {
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(to, STORE_MTIME_SECONDS, STORE_MTIME_SECONDS);
}

/** Not every file system has hard links, and each limits their number. */
function linkFile(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") copyFile(from, to);
  }
}

/** Links a dependency's commands into the `.bin` folder beside it, as npm does. */
function linkCommands(built: string, folder: string, { name, bin }: Manifest, index: FileIndex): void {
  const commands = typeof bin === "string" ? { [String(name)]: bin } : isJsonObject(bin) ? bin : {};
  const binFolder = `${folder.slice(0, folder.lastIndexOf("/node_modules/"))}/node_modules/.bin`;
  for (const [command, file] of Object.entries(commands)) {
    const target = posix.join(folder, posix.join("/", String(file).replaceAll("\\", "/")));
    const link = `${binFolder}/${command.replace(/^.*[/\\]/, "")}`;
    const lstat = (path: string): fs.Stats | undefined => fs.lstatSync(join(built, path), { throwIfNoEntry: false });
    if (!fs.existsSync(join(built, target)) || !lstat(target)?.isFile()) continue;
    fs.mkdirSync(join(built, binFolder), { recursive: true });
    if (lstat(link)) continue;
    fs.chmodSync(join(built, target), 0o755);
    index.links.push([link, posix.relative(binFolder, target)]);
  }
}

/** Takes what scripts left behind as the tree's true content. */
function indexBuiltFiles(built: string, { scripts, omissions }: TreeIndex): TreeIndex {
  const index: Required<TreeIndex> = { files: [], links: [], hashes: [], scripts, omissions };
  for (const path of walk(built)) {
    const file = join(built, path);
    if (fs.lstatSync(file).isSymbolicLink()) {
      index.links.push([path, fs.readlinkSync(file)]);
      continue;
    }
    const data = fs.readFileSync(file);
    fs.utimesSync(file, STORE_MTIME_SECONDS, STORE_MTIME_SECONDS);
    index.files.push([path, data.length]);
    index.hashes.push([path, integrityOf(data)]);
  }
  return index;
}

/** Lays a tree out in the scratch folder. Each part is linked in as soon as it has arrived. */
export async function buildTree(
  session: Session,
  source: StoredSource,
  tree: Tree,
): Promise<{ built: string; index: TreeIndex }> {
  const built = join(session.staging, uniqueSuffix());
  const index: TreeIndex = { files: [], links: [...tree.links], omissions: [], scripts: [] };
  const locate = locator(tree);
  // A script writes to its own files, which must then not be shared with other trees.
  const place = tree.allowScripts ? copyFile : linkFile;
  const placing = tree.placements.map(async (placement) => {
    const origin = await lockedOrigin(session, source, tree.locked, placement.artifact);
    const content = await ensureContent(session, placement.artifact, origin);
    session.signal.throwIfAborted();
    const owner = placement.artifact.name ?? posix.basename(placement.folder);
    index.omissions.push(...content.omissions.map((omission) => `${owner}: left out ${omission}`));
    const files = content.files.flatMap(([path, size]) => {
      const placed = locate(placement, path);
      return placed ? [{ path, placed, size }] : [];
    });
    for (const folder of foldersOf(files.map(({ placed }) => placed)))
      fs.mkdirSync(`${built}/${folder}`, { recursive: true });
    for (const { path, placed, size } of files) {
      place(`${content.dir}/${path}`, `${built}/${placed}`);
      index.files.push([placed, size]);
    }
    for (const [path, target] of content.links) {
      const placed = locate(placement, path);
      if (placed && innerTarget(placed.slice(placement.folder.length + 1), target)) index.links.push([placed, target]);
    }
  });
  await Promise.all(placing);

  const scripts: InstallScript[] = [];
  for (const placement of tree.placements) {
    const folder = packageFolder(tree, placement);
    const manifest = readManifest(join(built, folder));
    if (folder !== tree.home && process.platform !== "win32") linkCommands(built, folder, manifest, index);
    scripts.push(...installScriptsOf(join(built, folder), manifest, placement));
  }
  // Every folder exists before any link does, so nothing is ever written through one.
  for (const folder of foldersOf(index.links.map(([path]) => path)))
    fs.mkdirSync(`${built}/${folder}`, { recursive: true });
  index.links = index.links.filter(([path, target]) => {
    if (fs.lstatSync(`${built}/${path}`, { throwIfNoEntry: false })) return false;
    fs.symlinkSync(target, `${built}/${path}`);
    return true;
  });
  index.scripts = scripts.map(({ name, event }) => `${name} (${event})`);
  if (!tree.allowScripts) return { built, index };
  await runInstallScripts(session, scripts);
  return { built, index: indexBuiltFiles(built, index) };
}
