import type { Usage } from "@earendil-works/pi-ai";
import { type Component, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { shortenPath } from "../../../base/paths.ts";
import { plainLine } from "../../../base/plain-text.ts";
import { formatCount } from "../../../base/quantities.ts";
import type { AgentSession } from "../../../core/agent/session.ts";
import type { ContextUsage } from "../../../core/extensions/types.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { App } from "../app.ts";
import { Spending } from "./spending.ts";

/** `right` keeps its place at the edge, and `left` is cut if both do not fit. */
function spread(left: string, right: string, width: number): string {
  const inner = Math.max(1, width - 2);
  const room = Math.max(inner - visibleWidth(left), Math.floor(inner * 0.6));
  const end = truncateToWidth(right && `  ${right}`, room, "…");
  return truncateToWidth(` ${truncateToWidth(left, inner - visibleWidth(end), "…", true)}${end}`, width, "");
}

function describeUsage(
  { input, output, cacheRead, cacheWrite, cost }: Usage,
  context: ContextUsage | undefined,
): string {
  const sent = input + cacheRead + cacheWrite;
  const parts = [
    sent + output > 0 && `↑${formatCount(sent)} ↓${formatCount(output)}`,
    cacheRead > 0 && `${Math.floor((100 * cacheRead) / sent)}% cached`,
    cost.total > 0 && `$${cost.total.toFixed(3)}`,
  ].flatMap((part) => (part ? theme.fg("dim", part) : []));
  if (context) {
    const { percent, contextWindow } = context;
    const color = (percent ?? 0) > 90 ? "error" : (percent ?? 0) > 70 ? "warning" : "dim";
    parts.unshift(theme.fg(color, `${percent?.toFixed(1) ?? "?"}% of ${formatCount(contextWindow)}`));
  }
  return parts.join(theme.fg("dim", " · "));
}

/** The ways to name the model, from the fullest to the shortest. */
function describeModel({ model, thinkingLevel }: AgentSession): string[] {
  if (!model) return [theme.fg("warning", "no model: /login")];
  const id = theme.fg("muted", plainLine(model.id));
  const level = (word: string): string => (model.reasoning ? theme.fg("dim", ` · ${word}${thinkingLevel}`) : "");
  const provider = theme.fg("dim", `${plainLine(model.provider)}/`);
  return [provider + id + level("thinking "), provider + id + level(""), id + level("")];
}

/** The model is shortened to fit beside the figures, and gets a row of its own if that is not enough. */
function usageRows(usage: string, modelNames: string[], width: number): string[] {
  const fitting = (left: string): string | undefined =>
    modelNames.find((name) => visibleWidth(`${left}  ${name}`) <= width - 2);
  const beside = fitting(usage);
  if (beside) return [spread(usage, beside, width)];
  return [spread(usage, "", width), spread(fitting("") ?? modelNames.at(-1) ?? "", "", width)];
}

/** Folder and branch, then context use, tokens, cost and model, then what extensions have to say. */
export function createFooter(app: App): Component {
  let known:
    | { session: AgentSession; key: string; spending: Spending; context?: ContextUsage; name: string }
    | undefined;

  /** These figures come from the whole conversation, so they are worked out when it changes and not on every key. */
  function figuresOf(session: AgentSession): NonNullable<typeof known> {
    const key = [session.sessionManager.getLeafId(), session.model?.id, session.model?.contextWindow].join();
    if (known?.session === session && known.key === key) return known;
    const spending =
      known?.session === session
        ? known.spending
        : new Spending(session.sessionManager, () => app.screen.tui.requestRender());
    spending.update();
    known = { session, key, spending, context: session.getContextUsage(), name: plainLine(session.sessionName ?? "") };
    return known;
  }

  return {
    invalidate() {},
    render(width) {
      const { runtime, footerData } = app;
      const { spending, context, name } = figuresOf(runtime.session);
      const branch = footerData.getGitBranch();
      const place = plainLine(shortenPath(runtime.cwd)) + (branch ? ` (${branch})` : "");
      const statuses = [...footerData.statuses].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, text]) => text);
      return [
        spread(theme.fg("dim", place), name && theme.fg("muted", name), width),
        ...usageRows(describeUsage(spending.total, context), describeModel(runtime.session), width),
        ...(statuses.length > 0 ? [spread(statuses.join("  "), "", width)] : []),
      ];
    },
  };
}
