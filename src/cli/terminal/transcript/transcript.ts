import type { Component } from "@earendil-works/pi-tui";
import { plural } from "../../../base/quantities.ts";
import type { AgentSession } from "../../../core/agent/session.ts";
import { LiveText } from "../../../ui/components/live-text.ts";
import { AssistantMessageComponent } from "../../../ui/messages/assistant.ts";
import { Block } from "../../../ui/messages/block.ts";
import { theme } from "../../../ui/theme/active.ts";
import { addToChat, type Screen } from "../screen/screen.ts";
import { type History, readHistory } from "./history.ts";

/** How many messages of a saved conversation are drawn at a time. Regular mode cannot add to its scrollback later. */
const PAGE_SIZE = { fullscreen: 40, regular: 400 };

export interface TranscriptStyle {
  expanded: boolean;
  hideThinking: boolean;
  hiddenThinkingLabel?: string;
}

/** The conversation on the screen. */
export class Transcript {
  style: TranscriptStyle = { expanded: false, hideThinking: false };
  private readonly screen: Screen;
  private history: History | undefined;
  private earlierNote: Component | undefined;
  private hasShown = false;

  constructor(screen: Screen) {
    this.screen = screen;
    if (screen.history) screen.history.loadEarlier = (amount) => this.loadEarlier(amount);
  }

  /** Replaces what is shown with the session's current branch. What extensions logged as they first loaded stays. */
  show(session: AgentSession): void {
    const { tui, regions, history } = this.screen;
    this.history = readHistory({ session, tui });
    if (this.hasShown) regions.chat.clear();
    this.hasShown = true;
    this.screen.parked = [];
    this.loadEarlier("page");
    history?.scrollToEnd();
  }

  add(...blocks: Component[]): void {
    addToChat(this.screen, ...blocks.map((block) => this.styled(block)));
  }

  restyle(change: Partial<TranscriptStyle>): void {
    const before = JSON.stringify(this.style);
    this.style = { ...this.style, ...change };
    if (JSON.stringify(this.style) === before) return;
    for (const block of this.screen.regions.chat.children) this.styled(block);
    this.screen.tui.requestRender();
  }

  toggleExpanded(): void {
    this.restyle({ expanded: !this.style.expanded });
  }

  private styled(block: Component): Component {
    if (block instanceof AssistantMessageComponent) {
      block.setHideThinkingBlock(this.style.hideThinking);
      block.setHiddenThinkingLabel(this.style.hiddenThinkingLabel ?? "Thinking…");
    } else if (block instanceof Block) block.setExpanded(this.style.expanded);
    return block;
  }

  private loadEarlier(amount: "page" | "all"): boolean {
    const { tui, regions, parked } = this.screen;
    if (!this.history && parked.length === 0) return false;
    const count = amount === "all" ? Number.POSITIVE_INFINITY : PAGE_SIZE[tui.mode];
    const returning = parked.splice(-count);
    for (const block of returning) block.invalidate();
    const shown = [...returning.map((block) => this.styled(block)), ...regions.chat.children];
    const isUnreadWanted = amount === "all" || returning.length === 0;
    regions.chat.children = isUnreadWanted ? this.withEarlierMessages(shown, count) : shown;
    tui.requestRender();
    return true;
  }

  private withEarlierMessages(shown: Component[], count: number): Component[] {
    if (!this.history) return shown;
    const blocks = this.history.take(count).map((block) => this.styled(block));
    const later = shown.filter((block) => block !== this.earlierNote);
    const { remaining } = this.history;
    if (remaining === 0) this.history = undefined;
    const note = `\n… ${plural(remaining, "earlier message")}; /tree and /export show everything`;
    this.earlierNote = remaining > 0 ? new LiveText(() => theme.fg("dim", note)) : undefined;
    return [...(this.earlierNote ? [this.earlierNote] : []), ...blocks, ...later];
  }
}
