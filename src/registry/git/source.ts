import { PierError } from "../../base/errors.ts";
import { redactUrls } from "../../base/redact.ts";

export interface GitSource {
  type: "git";
  /** What git is given. It may hold credentials. */
  url: string;
  /** Lower case, with its port; empty for a `file://` URL. */
  host: string;
  /** Without `.git` and outer slashes. */
  path: string;
  ref?: string;
  subfolder?: string;
}

const URL_FORM = /^([a-z][a-z\d+.-]*):\/\/([^/]*)(.*)$/i;
const SCP_FORM = /^([^/:@]+@)?([^/:@]+):(.*)$/;
const SCP_WITH_USER = /^\w[\w.-]*@\w[\w.-]*:/;
const LOGIN_WITHOUT_PROTOCOL = /^[^/@]+@[\w-]+(\.[\w-]+)+\//;
const STRAY_SECRET = /^[\w+]+:\/\/[^/\s]*\s[^/]*@|^(git\+)?https?:[^?]*\?\w+=/i;
const HOST = /^(\w[\w-]*(\.[\w-]+)*|\[[\da-f:.]+\])(:\d+)?$/i;
const PROTOCOLS = ["https", "http", "ssh", "git", "file"];
/** What `git check-ref-format` refuses, and a leading character that git would read as an option or a flag. */
const BAD_REF = /^[-+/]|[\s~^:?*[\\]|\.\.|@\{|\/\/|[/.]$/;

export function looksLikeGit(text: string): boolean {
  return text.startsWith("git:") || URL_FORM.test(text) || SCP_WITH_USER.test(text);
}

/** Whether `ref` can only be a full commit id. */
export function isCommitId(ref: string): boolean {
  return /^([\da-f]{40}|[\da-f]{64})$/.test(ref);
}

/** A user name is how ssh logs in, and stays. Over http it may be a token. */
export function withoutCredentials(text: string): string {
  const login = /ssh:\/\/([^/:@]+)[^/]*@/i.exec(text)?.[1];
  return redactUrls(text).replaceAll("://***@", () => (login ? `://${login}@` : "://"));
}

/** `text` with the credentials that `other` has for the same server. */
export function withCredentialsOf(other: string, text: string): string {
  const [origin] = /\w+:\/\/[^/]*@[^/]*\//.exec(other) ?? [];
  return origin ? text.replace(withoutCredentials(origin), () => origin) : text;
}

interface Address {
  /** The URL up to the repository's path. */
  origin: string;
  protocol: string;
  host: string;
  /** The repository's path, then the subfolder and ref. */
  tail: string;
}

function splitAddress(text: string): Address {
  const url = URL_FORM.exec(text);
  if (url) {
    const [, scheme = "", authority = "", tail = ""] = url;
    const protocol = scheme.toLowerCase().replace(/^git\+/, "");
    return { origin: `${protocol}://${authority}`, protocol, host: authority.replace(/^.*@/, ""), tail };
  }
  const [, user = "", host, tail = ""] = SCP_FORM.exec(text) ?? [];
  const isPort = !user && /^\d+\//.test(tail);
  if (host && !isPort) return { origin: `${user}${host}:`, protocol: "ssh", host, tail };
  return splitAddress(`https://${text}`);
}

/** `path[//subfolder][@ref]`. The ref may also come first, or follow a `#`. A folder may begin with `@`. */
function splitTail(tail: string): { location: string; subfolder?: string; ref?: string } {
  const refStart = tail.includes("#") ? tail.indexOf("#") : tail.search(/(?<!\/)@/);
  const [location = "", ...folders] = (refStart < 0 ? tail : tail.slice(0, refStart)).split("//");
  const [ref, ...lateFolders] = refStart < 0 ? [] : tail.slice(refStart + 1).split("//");
  const parts = [...folders, ...lateFolders].join("/").split("/");
  const subfolder = parts.filter((part) => part && part !== ".").join("/");
  return { location: location.replace(/\/$/, ""), ...(subfolder && { subfolder }), ...(ref !== undefined && { ref }) };
}

function climbs(path: string): boolean {
  return path.split(/[/\\]|%2f|%5c/i).some((part) => /^(\.|%2e){2}$/i.test(part));
}

export function parseGitSource(text: string): GitSource {
  const refuse = (detail: string): PierError =>
    new PierError("INVALID_SOURCE", `"${text}" is not a git source`, {
      detail,
      hint: "write git:host/path or file:///path, then //subfolder and @ref if you need them",
    });
  const address = text.replace(/^git:(?!\/\/)/, "").trim();
  if (LOGIN_WITHOUT_PROTOCOL.test(address)) {
    // Only a URL's credentials can be told apart and hidden, so this source is not repeated.
    throw new PierError("INVALID_SOURCE", "a git source with a user name or token needs its protocol", {
      hint: "begin it with https:// or ssh://, or write user@host:path",
    });
  }
  if (STRAY_SECRET.test(address)) {
    throw new PierError("INVALID_SOURCE", "a git source cannot have a query, or a space before its host", {
      hint: "use a git credential helper, or put the login before the host with a space written as %20",
    });
  }
  const { origin, protocol, host, tail } = splitAddress(address);
  const { location, ...selection } = splitTail(tail);
  const path = location.replace(/^\//, "").replace(/\/?\.git$/, "");
  if (!PROTOCOLS.includes(protocol)) throw refuse(`Its protocol is none of ${PROTOCOLS.join(", ")}.`);
  if (host.includes("..") || climbs(`${location}/${selection.subfolder ?? ""}`)) throw refuse('It holds "..".');
  const isValidHost = protocol === "file" ? ["", "localhost"].includes(host) : HOST.test(host);
  if (!isValidHost || /^-|\/\/-/.test(origin)) throw refuse("Its host is not valid.");
  if (!path || /^[-:]/.test(path)) throw refuse("It names no repository.");
  if (selection.ref === "" || BAD_REF.test(selection.ref ?? "")) throw refuse("Its ref is not valid.");
  if (/\.(tgz|tar\.gz)$/i.test(path)) throw refuse("It is a tarball's address: download it, then install the file.");
  const identifyingHost = protocol === "file" ? "" : host.toLowerCase();
  return { type: "git", url: origin + location, host: identifyingHost, path, ...selection };
}
