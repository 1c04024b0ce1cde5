import type { ImageContent } from "@earendil-works/pi-ai";
import { plainLine } from "../../../base/plain-text.ts";
import { LiveText } from "../../../ui/components/live-text.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { Screen } from "../screen/screen.ts";

export interface Submission {
  text: string;
  images?: ImageContent[];
  delivery: "steer" | "followUp";
}

/** Where entered text waits while the agent cannot take it: as it loads, reloads, compacts or changes session. */
export class Inbox {
  /** Resolves once the text has been taken, which is long before it has been answered. */
  deliver: (submission: Submission) => Promise<void> = async () => {};
  private readonly waiting: Submission[] = [];
  private holds = 0;
  private isDraining = false;

  constructor(screen: Screen) {
    const describe = ({ text }: Submission): string => theme.fg("dim", `Waiting: ${plainLine(text.slice(0, 200))}`);
    screen.regions.waiting.addChild(new LiveText(() => this.waiting.map(describe).join("\n")));
  }

  get isHeld(): boolean {
    return this.holds > 0;
  }

  add(submission: Submission): void {
    this.waiting.push(submission);
    void this.drain();
  }

  /** For the messages of the command line, which were written before anything that has been typed. */
  addFirst(submissions: Submission[]): void {
    this.waiting.unshift(...submissions);
  }

  takeBack(): string[] {
    return this.waiting.splice(0).map(({ text }) => text);
  }

  async holdDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    this.holds++;
    try {
      return await work();
    } finally {
      this.holds--;
      // After the caller has finished too, so that its confirmation comes before the next message.
      setImmediate(() => void this.drain());
    }
  }

  private async drain(): Promise<void> {
    if (this.isDraining) return;
    this.isDraining = true;
    try {
      while (!this.isHeld && this.waiting.length > 0) await this.deliver(this.waiting.shift() as Submission);
    } finally {
      this.isDraining = false;
    }
  }
}
