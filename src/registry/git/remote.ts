import * as fs from "node:fs";
import { join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { uniqueSuffix } from "../../base/files.ts";
import { isOffline } from "../../base/offline.ts";
import { offlineError } from "../npm/http.ts";
import type { Session } from "../session.ts";
import { MAX_UNPACKED_BYTES, tooLarge } from "../store/safe-paths.ts";
import { runGit } from "./run.ts";
import { isCommitId } from "./source.ts";

/** The archive must hold the committed bytes on every machine, whatever the repository's or the user's attributes. */
const PLAIN_ATTRIBUTES = "* -export-ignore -export-subst -text -eol -filter -ident -working-tree-encoding\n";
const DISK_HINT = "check that the disk has room (`pi prune` may help), and try again";

async function askRemote(session: Session, url: string, args: string[]): Promise<string> {
  // Git itself reads a repository on this machine without a network.
  if (isOffline() && !url.startsWith("file:")) throw offlineError(url);
  const { ok, stdout, complaint } = await runGit(session, args);
  if (ok) return stdout;
  throw new PierError("GIT_FAILED", `could not read the repository ${url}`, {
    detail: complaint || undefined,
    hint: /\/(tree|blob)\//.test(url)
      ? "if this is the address of a web page, write the repository's, then //subfolder and @ref"
      : "check the address, your network, and that `git ls-remote` can reach it without asking for a password",
  });
}

function refNotFound(url: string, ref: string): PierError {
  return new PierError("REF_NOT_FOUND", `${url} has no branch, tag or commit ${ref}`, {
    hint: "`git ls-remote` lists its branches and tags",
  });
}

/** Commits by ref name. An annotated tag gives the commit that it points at. */
async function listRefs(session: Session, url: string, patterns: string[]): Promise<Map<string, string>> {
  const listing = await session.once(`refs ${url} ${patterns}`, () =>
    askRemote(session, url, ["ls-remote", "--", url, ...patterns]),
  );
  const pairs = listing.split("\n").map((line) => line.split("\t"));
  return new Map(pairs.map(([commit = "", name = ""]) => [name.replace(/\^\{\}$/, ""), commit]));
}

export async function listTags(session: Session, url: string): Promise<string[]> {
  const names = [...(await listRefs(session, url, ["refs/tags/*"])).keys()];
  return names.filter((name) => name.startsWith("refs/tags/")).map((name) => name.slice("refs/tags/".length));
}

async function createRepository(session: Session): Promise<string> {
  const dir = join(session.staging, uniqueSuffix());
  const { ok, complaint } = await runGit(session, ["init", "--quiet", "--bare", "--template=", dir]);
  if (!ok)
    throw new PierError("GIT_FAILED", "git could not create a repository", { detail: complaint, hint: DISK_HINT });
  fs.mkdirSync(join(dir, "info"), { recursive: true });
  fs.writeFileSync(join(dir, "info", "attributes"), PLAIN_ATTRIBUTES);
  return dir;
}

function fetchInto(session: Session, dir: string, url: string, options: string[], refs: string[]): Promise<string> {
  const quick = ["-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.unpackLimit=1"];
  const fetch = ["fetch", "--progress", "--no-tags", "--no-recurse-submodules", ...options, "--", url, ...refs];
  return askRemote(session, url, ["--git-dir", dir, ...quick, ...fetch]);
}

/** For an abbreviated commit, and for a server that sends only what its refs name. */
function fetchWholeHistory(session: Session, url: string): Promise<string> {
  return session.once(`history ${url}`, async () => {
    const dir = await createRepository(session);
    await fetchInto(session, dir, url, [], ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]);
    return dir;
  });
}

async function findCommit(session: Session, dir: string, url: string, ref: string): Promise<string> {
  const { ok, stdout } = await runGit(session, [
    "--git-dir",
    dir,
    "rev-parse",
    "--verify",
    "--quiet",
    `${ref}^{commit}`,
  ]);
  if (!ok) throw refNotFound(url, ref);
  return stdout.trim();
}

/** The commit that the remote has for `ref` now. A tag comes before a branch of the same name, as in git. */
export async function resolveRef(session: Session, url: string, ref = "HEAD"): Promise<string> {
  if (isCommitId(ref)) return ref;
  const refs = await listRefs(session, url, [ref, `${ref}^{}`]);
  const commit =
    refs.get(ref) ?? refs.get(`refs/${ref}`) ?? refs.get(`refs/tags/${ref}`) ?? refs.get(`refs/heads/${ref}`);
  if (commit) return commit;
  if (!/^[\da-f]{4,}$/i.test(ref)) throw refNotFound(url, ref);
  return findCommit(session, await fetchWholeHistory(session, url), url, ref);
}

/** One commit's files, as a tar. Nothing is checked out, so no hook or filter runs. */
export async function archiveCommit(session: Session, url: string, commit: string): Promise<Buffer> {
  const shallow = await createRepository(session);
  const dir = await fetchInto(session, shallow, url, ["--depth=1"], [commit]).then(
    () => shallow,
    () => fetchWholeHistory(session, url),
  );
  const output = join(dir, `${commit}.tar`);
  const archive = ["--git-dir", dir, "archive", "--format=tar", "--prefix=package/", `--output=${output}`, commit];
  const { ok, complaint } = await runGit(session, archive);
  if (!ok) {
    await findCommit(session, dir, url, commit);
    throw new PierError("GIT_FAILED", `git could not export ${commit} of ${url}`, {
      detail: complaint,
      hint: DISK_HINT,
    });
  }
  if (fs.statSync(output).size > MAX_UNPACKED_BYTES) throw tooLarge(url);
  return fs.readFileSync(output);
}
