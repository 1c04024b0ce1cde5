import { join } from "node:path";
import type { AuthOperationOptions, Credential, CredentialInfo, CredentialStore } from "@earendil-works/pi-ai";
import { formatLocation } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { withFileLock } from "../../base/file-lock.ts";
import { readTextIfPresent, writeFileAtomic } from "../../base/files.ts";
import { isJsonObject, locateJson, parseJsoncObject } from "../../base/jsonc.ts";
import { getAgentDir } from "../../base/paths.ts";
import { resolveConfigValue } from "./config-value.ts";

type Credentials = Map<string, Credential>;
type Change = (current: Credential | undefined) => Promise<Credential | undefined>;

interface Backing {
  load(): Credentials;
  save(credentials: Credentials): void;
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
}

const OWNER_ONLY = 0o600;

function defaultAuthPath(): string {
  return join(getAgentDir(), "auth.json");
}

function isCredential(value: unknown): value is Credential {
  if (!isJsonObject(value) || typeof value.type !== "string") return false;
  return value.type !== "api_key" || value.key === undefined || typeof value.key === "string";
}

function readAuthFile(path: string): Credentials {
  const text = readTextIfPresent(path) ?? "";
  const entries = Object.entries(parseJsoncObject(text, path));
  const [invalid] = entries.find(([key, value]) => key !== "$schema" && !isCredential(value)) ?? [];
  if (invalid === undefined) return new Map(entries as [string, Credential][]);
  const place = formatLocation({ path, ...locateJson(text, [invalid]) });
  throw new PierError("INVALID_AUTH_FILE", `${place}: the entry for ${invalid} is not a credential`, {
    hint: 'write it as { "type": "api_key", "key": "…" }, or delete it',
  });
}

/** A provider's entry in auth.json as it is written there: a `!command` is not run. */
export function readStoredCredential(providerId: string, authPath = defaultAuthPath()): Credential | undefined {
  return readAuthFile(authPath).get(providerId);
}

/** Credentials in Pi's auth.json, or in memory. Every change re-reads the file under a lock. */
export class AuthStorage implements CredentialStore {
  private readonly backing: Backing;
  /** A secret manager may ask for a fingerprint, so its answer is kept until the process ends. */
  private readonly resolvedKeys = new Map<string, string>();

  private constructor(backing: Backing) {
    this.backing = backing;
  }

  static create(path = defaultAuthPath()): AuthStorage {
    return new AuthStorage({
      load: () => readAuthFile(path),
      save: (all) =>
        writeFileAtomic(path, `${JSON.stringify(Object.fromEntries(all), null, 2)}\n`, { mode: OWNER_ONLY }),
      exclusively: (work) => withFileLock(path, work),
    });
  }

  static inMemory(initial: Record<string, Credential> = {}): AuthStorage {
    const credentials = new Map(Object.entries(initial));
    let queue: Promise<unknown> = Promise.resolve();
    return new AuthStorage({
      load: () => credentials,
      save: () => {},
      exclusively(work) {
        const result = queue.then(work, work);
        queue = result;
        return result;
      },
    });
  }

  async read(providerId: string): Promise<Credential | undefined> {
    const credential = this.backing.load().get(providerId);
    if (credential?.type !== "api_key" || !credential.key) return credential;
    const cacheKey = JSON.stringify(credential);
    const key =
      this.resolvedKeys.get(cacheKey) ??
      (await resolveConfigValue(credential.key, `the key of ${providerId} in auth.json`, credential.env));
    this.resolvedKeys.set(cacheKey, key);
    return { ...credential, key };
  }

  async list(): Promise<CredentialInfo[]> {
    return [...this.backing.load()].flatMap(([providerId, { type }]) => (type ? { providerId, type } : []));
  }

  /** `change` returns the new credential, or nothing to keep the current one. */
  modify(providerId: string, change: Change, options?: AuthOperationOptions): Promise<Credential | undefined> {
    return this.backing.exclusively(async () => {
      options?.signal?.throwIfAborted();
      const current = this.backing.load().get(providerId);
      const next = await change(current);
      if (!next) return current;
      // Read again: a refresh takes seconds, and neither Pi nor an editor waits for our lock.
      this.backing.save(this.backing.load().set(providerId, next));
      this.resolvedKeys.delete(JSON.stringify(next));
      return next;
    });
  }

  delete(providerId: string): Promise<void> {
    return this.backing.exclusively(async () => {
      const credentials = this.backing.load();
      if (credentials.delete(providerId)) this.backing.save(credentials);
    });
  }
}
