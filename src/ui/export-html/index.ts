import { basename } from "node:path";
import { PierError } from "../../base/errors.ts";
import { realPath, writeFileAtomic } from "../../base/files.ts";
import { resolvePath, shortenPath } from "../../base/paths.ts";
import { formatCount, plural } from "../../base/quantities.ts";
import { type Content, Html, html, renderPage } from "../../base/web/html.ts";
import type { SessionEntry } from "../../core/session/entries.ts";
import type { ReadonlySessionManager } from "../../core/session/manager.ts";
import { excerpt, textOf } from "../format.ts";
import { activeTheme } from "../theme/active.ts";
import { renderEntries } from "./entries.ts";
import { styleSheet } from "./style.ts";

/** The entries that are not on `branch`, as runs without a fork. */
function otherBranches(entries: SessionEntry[], branch: SessionEntry[]): SessionEntry[][] {
  const shown = new Set(branch.map(({ id }) => id));
  const runs: SessionEntry[][] = [];
  for (const entry of entries.filter(({ id }) => !shown.has(id))) {
    const run = runs.at(-1);
    if (run?.at(-1)?.id === entry.parentId) run?.push(entry);
    else runs.push([entry]);
  }
  return runs.filter((run) => run.some(({ type }) => type === "message"));
}

function renderBranch(run: SessionEntry[], index: number): Content {
  const parent = run[0]?.parentId;
  const origin = parent && html`<p class="note"><a href="#${parent}">Go to where it branches off</a></p>`;
  return html`<details class="branch"><summary>Other branch ${index + 1}</summary>${origin}${renderEntries(run)}</details>`;
}

function renderSessionPage(session: ReadonlySessionManager): string {
  const entries = session.getEntries();
  const branch = session.getBranch();
  const messages = entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const usages = messages.flatMap((message) => (message.role === "assistant" && message.usage ? message.usage : []));
  const prompts = messages.filter((message) => message.role === "user");
  const cost = usages.reduce((sum, usage) => sum + (usage.cost?.total ?? 0), 0);
  const title = session.getSessionName() ?? (excerpt(textOf(prompts[0]?.content)).slice(0, 80) || "Conversation");
  const facts = [
    session.getHeader().timestamp.slice(0, 10),
    shortenPath(session.getCwd()),
    plural(prompts.length, "prompt"),
    `${formatCount(usages.reduce((sum, usage) => sum + (usage.totalTokens ?? 0), 0))} tokens`,
    cost > 0 && `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`,
  ];
  return renderPage({
    title,
    allow: "style-src 'unsafe-inline'; img-src data:",
    head: html`<style>${new Html(styleSheet(activeTheme()))}</style>`,
    body: html`<header><h1>${title}</h1><p>${facts.filter(Boolean).join(" · ")}</p></header>
<main>${renderEntries(branch)}${otherBranches(entries, branch).map(renderBranch)}</main>`,
  });
}

/** Writes the conversation as one page with no script and no outside resource, and returns the file's path. */
export async function exportSessionToHtml(session: ReadonlySessionManager, outputPath?: string): Promise<string> {
  if (!session.getEntries().some(({ type }) => type === "message")) {
    throw new PierError("EMPTY_SESSION", "this conversation has no messages to export", {
      hint: "send a message first",
    });
  }
  const file = session.getSessionFile();
  const name = file ? basename(file, ".jsonl") : session.getSessionId();
  const path = resolvePath(outputPath ?? `pier-session-${name}.html`);
  if (realPath(path).endsWith(".jsonl") || (file && realPath(path) === realPath(file))) {
    throw new PierError("INVALID_OUTPUT", `a page cannot be written to ${path}, which is named as a session file`, {
      hint: "give a path that ends in .html",
    });
  }
  writeFileAtomic(path, renderSessionPage(session));
  return path;
}
