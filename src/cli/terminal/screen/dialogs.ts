import type { ProgramStatus } from "@earendil-works/pi-tui";
import type { DisposableComponent } from "../../../core/extensions/types.ts";
import type { Screen } from "./screen.ts";

export interface DialogSettings {
  /** Aborting closes the dialog unanswered. */
  signal?: AbortSignal;
  /** Tells the terminal that the agent is waiting for the user. */
  blocked?: Pick<ProgramStatus, "kind" | "message">;
}

/** Covers the editor with a dialog until that calls `done`. Cancelling gives undefined. */
export function showDialog<Result>(
  screen: Screen,
  create: (done: (result?: Result) => void, cancel: () => void) => DisposableComponent,
  { signal, blocked }: DialogSettings = {},
): Promise<Result | undefined> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve(undefined);
    let close: (() => void) | undefined;
    let isDone = false;
    const done = (result?: Result): void => {
      if (isDone) return;
      isDone = true;
      signal?.removeEventListener("abort", cancel);
      resolve(result);
      close?.();
    };
    const cancel = (): void => done();
    const dialog = create(done, cancel);
    if (isDone) return dialog.dispose?.();
    const uncover = screen.slot.open(dialog);
    const unblock = blocked && screen.terminal.block(blocked);
    close = () => {
      uncover();
      unblock?.();
      dialog.dispose?.();
    };
    signal?.addEventListener("abort", cancel);
  });
}
