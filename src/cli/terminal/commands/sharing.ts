import { shortenPath } from "../../../base/paths.ts";
import { copyToClipboard } from "../../../ui/clipboard.ts";
import type { App } from "../app.ts";
import { confirmDone } from "../screen/notices.ts";
import type { Screen } from "../screen/screen.ts";

export async function copyText(screen: Screen, text: string | undefined): Promise<void> {
  if (text) await copyToClipboard(text);
  confirmDone(screen, text ? "Copied" : "There is nothing to copy");
}

export function copyLastReply({ screen, runtime }: App): Promise<void> {
  return copyText(screen, runtime.session.getLastAssistantText());
}

export async function exportSession({ screen, runtime: { session } }: App, typed: string): Promise<void> {
  const path = typed.replace(/^(["'])(.*)\1$/, "$2") || undefined;
  const written = path?.endsWith(".jsonl") ? session.exportToJsonl(path) : await session.exportToHtml(path);
  confirmDone(screen, `Exported to ${shortenPath(written)}`);
}
