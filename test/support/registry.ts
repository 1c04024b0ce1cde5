import { createHash } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { Header, Pax } from "tar";
import { onTestFinished } from "vitest";

export interface TarEntry {
  path: string;
  content?: unknown;
  type?: "File" | "Directory" | "SymbolicLink" | "Link";
  linkpath?: string;
  mode?: number;
  /** Overrides the size in the header. */
  size?: number;
}

function bytesOf(content: unknown) {
  return Buffer.from(typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
}

/** A gzipped tar with exactly these entries, whatever their paths. */
export function makeTar(entries: TarEntry[]) {
  const blocks = entries.flatMap(({ content = "", type = "File", mode = 0o644, ...fields }) => {
    const body = bytesOf(content);
    const header = new Header({ size: body.length, mtime: new Date(0), type, mode, ...fields });
    const longNames = header.encode() ? [new Pax({ path: fields.path, linkpath: fields.linkpath }).encode()] : [];
    return [...longNames, header.block as Buffer, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** What `npm pack` makes of these files. */
export function makeTarball(files: Record<string, unknown>) {
  return makeTar(Object.entries(files).map(([path, content]) => ({ path: `package/${path}`, content })));
}

/** The source of an extension that registers one command, described as `description`. */
export function extensionSource(command: string, description = command) {
  const options = `{ description: ${JSON.stringify(description)}, handler: async () => {} }`;
  return `export default function (pi: any) {\n  pi.registerCommand(${JSON.stringify(command)}, ${options});\n}\n`;
}

export interface Manifest {
  name: string;
  version: string;
  [field: string]: any;
}

export interface PublishOptions {
  /** The dist-tag that moves to this version. */
  tag?: string;
  time?: Date;
  /** Serve these bytes in place of a tarball made from the files. */
  tarball?: Buffer;
}

/** Returns true when it has dealt with the request. */
export type Interceptor = (request: IncomingMessage, response: ServerResponse) => unknown;

const ABBREVIATED_FIELDS = [
  ...[
    "name",
    "version",
    "dist",
    "engines",
    "bin",
    "os",
    "cpu",
    "libc",
    "deprecated",
    "hasInstallScript",
    "_hasShrinkwrap",
  ],
  ...["dependencies", "optionalDependencies", "peerDependencies", "peerDependenciesMeta", "bundleDependencies"],
];

/** An npm registry on the loopback interface. It runs in the test's process, so spawn commands asynchronously. */
export async function startRegistry() {
  const packuments = new Map<string, any>();
  const tarballs = new Map<string, Buffer>();
  const requests: { method: string; path: string; headers: IncomingMessage["headers"] }[] = [];
  const interceptors = new Set<Interceptor>();

  function publish(manifest: Manifest, files?: Record<string, unknown>, options: PublishOptions = {}) {
    const { name, version } = manifest;
    const baseName = name.split("/").at(-1) as string;
    const content = files ?? { "extensions/main.ts": extensionSource(baseName, `${name}@${version}`) };
    const tarball = options.tarball ?? makeTarball({ "package.json": manifest, ...content });
    const path = `/${name}/-/${baseName}-${version}.tgz`;
    const dist = {
      tarball: `${url}${path.slice(1)}`,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
      shasum: createHash("sha1").update(tarball).digest("hex"),
    };
    const hasInstallScript = ["preinstall", "install", "postinstall"].some((event) => manifest.scripts?.[event]);
    const packument = packuments.get(name) ?? { name, "dist-tags": {}, versions: {}, time: {} };
    packument.versions[version] = {
      ...manifest,
      ...(hasInstallScript && { hasInstallScript }),
      _hasShrinkwrap: "npm-shrinkwrap.json" in content,
      dist,
    };
    packument["dist-tags"][options.tag ?? "latest"] = version;
    packument.time[version] = packument.time.modified = (options.time ?? new Date()).toISOString();
    packuments.set(name, packument);
    tarballs.set(path, tarball);
    return { tarball, path, integrity: dist.integrity };
  }

  function abbreviate({ name, "dist-tags": tags, versions, time }: any) {
    const trimmed = Object.entries<any>(versions).map(([version, manifest]) => [
      version,
      Object.fromEntries(ABBREVIATED_FIELDS.map((field) => [field, manifest[field]])),
    ]);
    return { name, modified: time.modified, "dist-tags": tags, versions: Object.fromEntries(trimmed) };
  }

  function search(query: URLSearchParams) {
    const words = (query.get("text") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const matches = [...packuments.values()]
      .map((packument) => ({ ...packument.versions[packument["dist-tags"].latest], date: packument.time.modified }))
      .filter(({ name, description = "", keywords = [] }) =>
        words.every((word) =>
          word.startsWith("keywords:")
            ? keywords.includes(word.slice("keywords:".length))
            : `${name} ${description} ${keywords}`.toLowerCase().includes(word),
        ),
      );
    const from = Number(query.get("from") ?? 0);
    const page = matches.slice(from, from + Number(query.get("size") ?? 20));
    return { total: matches.length, objects: page.map((manifest) => ({ package: manifest })) };
  }

  async function acceptPublish(request: IncomingMessage): Promise<[number, unknown]> {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const [manifest] = Object.values<Manifest>(body.versions) as [Manifest];
    if (packuments.get(manifest.name)?.versions[manifest.version]) {
      return [403, { error: `You cannot publish over the previously published versions: ${manifest.version}.` }];
    }
    const tarball = Buffer.from(Object.values<any>(body._attachments)[0].data, "base64");
    publish(manifest, {}, { tarball, tag: Object.keys(body["dist-tags"])[0] });
    return [200, { ok: true }];
  }

  async function answer(request: IncomingMessage, path: string): Promise<[number, unknown]> {
    if (request.method === "PUT") return acceptPublish(request);
    if (path === "/-/ping") return [200, {}];
    if (path === "/-/whoami") return request.headers.authorization ? [200, { username: "tester" }] : [401, {}];
    if (path === "/-/v1/search") return [200, search(new URL(request.url ?? "", url).searchParams)];
    if (tarballs.has(path)) return [200, tarballs.get(path)];
    const packument = packuments.get(path.slice(1));
    if (!packument) return [404, { error: "Not found" }];
    return [200, request.headers.accept?.includes("install-v1") ? abbreviate(packument) : packument];
  }

  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", url).pathname);
    requests.push({ method: request.method ?? "", path, headers: request.headers });
    for (const interceptor of interceptors) if (await interceptor(request, response)) return;
    const [status, body] = await answer(request, path);
    const type = body instanceof Buffer ? "application/octet-stream" : "application/json";
    response.writeHead(status, { "content-type": type }).end(bytesOf(body));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

  return {
    url,
    /** Pass this to `sandbox()`. */
    env: { npm_config_registry: url },
    /** Without `files`, the package holds one extension whose command is the package's name. */
    publish,
    requests,
    packuments,
    /** By path, such as `/kit/-/kit-1.0.0.tgz`. */
    tarballs,
    /** Sees each request first, until the returned function is called. */
    intercept(interceptor: Interceptor) {
      interceptors.add(interceptor);
      return () => void interceptors.delete(interceptor);
    },
    /** Hangs up on every request from now on. Closing would free the port for another test's server. */
    goDown: () => void interceptors.add((request) => request.socket.destroy()),
    close() {
      server.closeAllConnections();
      return new Promise<void>((closed) => server.close(() => closed()));
    },
  };
}

export type Registry = Awaited<ReturnType<typeof startRegistry>>;

/** A registry that closes when the current test ends. */
export async function registry() {
  const started = await startRegistry();
  onTestFinished(() => started.close());
  return started;
}
