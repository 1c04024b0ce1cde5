import { join } from "node:path";

export interface ServeOptions {
  /** Holds the packages and the accounts. */
  dir: string;
  host: string;
  port: number;
  /** Whether anyone who can reach the registry may create an account. */
  signup: boolean;
  /** Whether installing needs a login too. */
  private?: boolean;
  /** The registry that answers for packages which were not published here. */
  upstream?: string;
  /** Scopes that the upstream is never asked about. */
  ownScopes: string[];
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/** Verdaccio's configuration. Of the rules under `packages`, the first that matches a name applies. */
export function verdaccioConfig({ dir, signup, upstream, ownScopes, private: isPrivate }: ServeOptions): object {
  const rule = {
    access: isPrivate ? "$authenticated" : "$all",
    publish: "$authenticated",
    unpublish: "$authenticated",
  };
  const ownRules = ownScopes.map((scope) => [`@${scope.replace(/^@/, "")}/*`, rule]);
  return {
    self_path: join(dir, "config.yaml"),
    storage: join(dir, "storage"),
    auth: { htpasswd: { file: join(dir, "htpasswd"), algorithm: "bcrypt", ...(!signup && { max_users: -1 }) } },
    uplinks: upstream ? { upstream: { url: upstream } } : {},
    packages: { ...Object.fromEntries(ownRules), "**": { ...rule, ...(upstream && { proxy: "upstream" }) } },
    web: { title: "Pier registry", gravatar: false },
    max_body_size: "100mb",
    log: { type: "stderr", format: "pretty", level: "error" },
  };
}
