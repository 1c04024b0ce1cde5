import { readStoredCredential } from "@earendil-works/pi-coding-agent";
import { readPackageConfig } from "pier-agent";
import { Type } from "typebox";

export const PROVIDER = "llama.cpp";

const ADDRESS_RULE = "must be an address such as http://127.0.0.1:8080, with no user or password";

function normalize(address: string, fault: () => Error): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) throw fault();
  return url.origin + url.pathname.replace(/(\/v1)?\/?$/, "");
}

/** The router's address. A project has no say in it, since prompts and the key are sent there. */
export function findRouterUrl(): string | undefined {
  const schema = Type.Object({ url: Type.Optional(Type.String()) }, { additionalProperties: false });
  const files = readPackageConfig("llama", schema, { cwd: process.cwd(), isProjectTrusted: () => false });
  const faultInVariable = (): Error => new Error(`LLAMA_BASE_URL ${ADDRESS_RULE}`);
  if (process.env.LLAMA_BASE_URL) return normalize(process.env.LLAMA_BASE_URL, faultInVariable);
  const file = files.findLast(({ value }) => value.url !== undefined);
  if (file) return normalize(file.value.url ?? "", () => file.errorAt(["url"], ADDRESS_RULE));
  // Where Pi's `/login llama.cpp` leaves it.
  const stored = readStoredCredential(PROVIDER);
  const address = stored?.type === "api_key" ? stored.env?.LLAMA_BASE_URL : undefined;
  return address && normalize(address, faultInVariable);
}
