import { plainLine } from "../../base/plain-text.ts";
import { fuzzySearch, Picker } from "../dialogs/picker.ts";
import { theme } from "../theme/active.ts";

export interface AuthSelectorProvider {
  id: string;
  name: string;
  authType: "oauth" | "api_key";
  status?: { kind: "configured"; type: string; source?: string } | { kind: "unresolved" };
}

function describeStatus({ status, authType }: AuthSelectorProvider): string {
  if (status?.kind === "unresolved") return theme.fg("warning", "not usable");
  if (status?.type !== authType) return "";
  return theme.fg("success", `✓ ${plainLine(status.source ?? "configured")}`);
}

/** The providers for `/login` and `/logout`, once for each way of signing in. */
export class OAuthSelectorComponent extends Picker<AuthSelectorProvider> {
  constructor(
    mode: "login" | "logout",
    providers: AuthSelectorProvider[],
    onSelect: (providerId: string, authType: AuthSelectorProvider["authType"]) => void,
    onCancel: () => void,
    query?: string,
  ) {
    super({
      title: mode === "login" ? "Sign in to a provider" : "Sign out of a provider",
      items: providers,
      query,
      search: fuzzySearch(({ id, name }) => `${name} ${id}`),
      row: (provider) => ({
        label: `${plainLine(provider.name)} ${theme.fg("dim", provider.authType === "oauth" ? "account" : "API key")}`,
        note: describeStatus(provider),
      }),
      onSelect: ({ id, authType }) => onSelect(id, authType),
      onCancel,
    });
  }
}
