import type { Diagnostic } from "../../../base/diagnostics.ts";
import { LiveText } from "../../../ui/components/live-text.ts";
import { hintRow } from "../../../ui/key-hints.ts";
import { paintDiagnostic } from "./notices.ts";
import type { Screen } from "./screen.ts";

/** Failed reloads. They stay beside the editor, however far the conversation scrolls, until they are fixed or dismissed. */
export class Problems {
  private readonly byPath = new Map<string, Diagnostic>();
  private readonly screen: Screen;

  constructor(screen: Screen) {
    this.screen = screen;
    screen.regions.problems.addChild(new LiveText(() => this.describe()));
  }

  /** Undefined says that the file is fine again. */
  set(path: string, diagnostic: Diagnostic | undefined): void {
    if (diagnostic) this.byPath.set(path, diagnostic);
    else this.byPath.delete(path);
    this.screen.tui.requestRender();
  }

  /** Returns whether anything was showing. */
  dismiss(): boolean {
    const wasShowing = this.byPath.size > 0;
    this.byPath.clear();
    return wasShowing;
  }

  private describe(): string {
    if (this.byPath.size === 0) return "";
    return ["", ...[...this.byPath.values()].map(paintDiagnostic), hintRow([["app.interrupt", "to dismiss"]])].join(
      "\n",
    );
  }
}
