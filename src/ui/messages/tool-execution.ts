import { type Component, Image, Text, type TUI } from "@earendil-works/pi-tui";
import { plainLine } from "../../base/plain-text.ts";
import type { AgentToolResult } from "../../core/agent/types.ts";
import type { ToolRenderContext, ToolRenderers } from "../../core/extensions/types.ts";
import { drawGuarded } from "../components/guarded.ts";
import { keyHint, keyText } from "../key-hints.ts";
import { theme } from "../theme/active.ts";
import { paint } from "../theme/widgets.ts";
import { standardRenderers } from "../tools/tool-renderers.entry.ts";
import { Block } from "./block.ts";

export interface ToolExecutionOptions {
  showImages?: boolean;
  imageWidthCells?: number;
  outputPad?: number;
}

export interface ToolOutcome extends Pick<AgentToolResult, "content"> {
  details?: unknown;
  isError?: boolean;
  durationMs?: number;
}

type Slot = "renderCall" | "renderResult";

/** A tool call and its result, from the first streamed argument on. */
export class ToolExecutionComponent extends Block {
  readonly #name: string;
  readonly #renderers: ToolRenderers;
  readonly #context: Omit<ToolRenderContext, "expanded" | "outputPad" | "lastComponent">;
  readonly #lastComponents: Partial<Record<Slot, Component>> = {};
  #imageWidth: number;
  #result: AgentToolResult | undefined;
  /** Kept between builds, so that the terminal is not sent the same picture again. */
  #images: Component[] | undefined;

  constructor(
    toolName: string,
    toolCallId: string,
    args: unknown,
    { showImages = true, imageWidthCells = 60, outputPad }: ToolExecutionOptions = {},
    renderers: ToolRenderers | undefined,
    tui: TUI,
    cwd: string,
  ) {
    super(outputPad);
    this.#name = toolName;
    this.#renderers = renderers ?? {};
    this.#imageWidth = imageWidthCells;
    this.#context = {
      toolCallId,
      cwd,
      args,
      showImages,
      argsComplete: false,
      executionStarted: false,
      isPartial: true,
      isError: false,
      durationMs: undefined,
      state: {},
      keyHint,
      keyText,
      invalidate: () => {
        this.invalidate();
        tui.requestRender();
      },
    };
  }

  updateArgs(args: unknown): void {
    this.#update({ args });
  }

  setArgsComplete(): void {
    this.#update({ argsComplete: true });
  }

  markExecutionStarted(): void {
    this.#update({ executionStarted: true });
  }

  updateResult(outcome: ToolOutcome, isPartial = false): void {
    const { content = [], details, isError = false, durationMs } = outcome;
    this.#result = { ...outcome, content, details };
    this.#images = undefined;
    this.#update({ isError, isPartial, durationMs });
  }

  setShowImages(showImages: boolean): void {
    this.#images = undefined;
    this.#update({ showImages });
  }

  setImageWidthCells(width: number): void {
    this.#imageWidth = width;
    this.#images = undefined;
    this.changed();
  }

  protected build(): Component[] {
    const { args, isPartial, isError } = this.#context;
    const result = this.#result;
    const options = { expanded: this.expanded, isPartial };
    const parts = this.#draw("renderCall", (renderers, context) => renderers.renderCall?.(args, theme, context));
    if (result) {
      parts.push(...this.#draw("renderResult", (by, context) => by.renderResult?.(result, options, theme, context)));
    }
    const background = isPartial ? "toolPendingBg" : isError ? "toolErrorBg" : "toolSuccessBg";
    this.#images ??= this.#drawImages();
    return [...(this.#renderers.renderShell === "self" ? parts : [this.panel(background, parts)]), ...this.#images];
  }

  #update(change: Partial<ToolRenderContext>): void {
    Object.assign(this.#context, change);
    this.changed();
  }

  #draw(
    slot: Slot,
    render: (renderers: ToolRenderers, context: ToolRenderContext) => Component | undefined,
  ): Component[] {
    const { expanded, outputPad } = this;
    const context = { ...this.#context, expanded, outputPad, lastComponent: this.#lastComponents[slot] };
    const own = (): Component | undefined => {
      this.#lastComponents[slot] = render(this.#renderers, context);
      return this.#lastComponents[slot];
    };
    const standard = (): Component[] => [render(standardRenderers(this.#name), context) ?? []].flat();
    return drawGuarded(`${slot} of ${this.#name}`, own, standard);
  }

  #drawImages(): Component[] {
    return (this.#result?.content ?? []).flatMap((part) => {
      if (part?.type !== "image") return [];
      const type = plainLine(String(part.mimeType));
      // The data goes to the terminal inside an escape sequence, which anything but base64 could end.
      if (!this.#context.showImages || typeof part.data !== "string" || /[^\w+/=-]/.test(part.data)) {
        return new Text(theme.fg("dim", `[${type}]`), this.outputPad, 0);
      }
      return new Image(part.data, type, { fallbackColor: paint("dim") }, { maxWidthCells: this.#imageWidth });
    });
  }
}
