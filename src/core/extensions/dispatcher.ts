import { describeFailure } from "./lifetime.ts";
import type { AnyHandler, EventName, EventOf, Extension, ExtensionContext, ExtensionError, ResultOf } from "./types.ts";

export interface Subscriber {
  extension: Extension;
  handler: AnyHandler;
}

export type ExtensionErrorListener = (error: ExtensionError) => void;

/** Calls handlers in load order, and keeps one extension's failure from the others. */
export abstract class Dispatcher {
  protected extensions: readonly Extension[] = [];
  private readonly subscribersByEvent = new Map<string, Subscriber[]>();
  private readonly errorListeners = new Set<ExtensionErrorListener>();
  /** Errors from before the front end began to listen. */
  private readonly unheard: ExtensionError[] = [];

  abstract contextFor(extension: Extension): ExtensionContext;

  /** The list is never changed, so subscribing does not affect a dispatch that is under way. */
  subscribers(event: string): readonly Subscriber[] {
    let found = this.subscribersByEvent.get(event);
    if (!found) {
      found = this.extensions.flatMap((extension) =>
        (extension.handlers.get(event) ?? []).map((handler) => ({ extension, handler })),
      );
      this.subscribersByEvent.set(event, found);
    }
    return found;
  }

  protected forgetSubscribers(): void {
    this.subscribersByEvent.clear();
  }

  hasHandlers(event: string): boolean {
    return this.subscribers(event).length > 0;
  }

  /** For a gate: the handler's error is reported, and thrown on so that the caller fails closed. */
  async callGate<Name extends EventName>(
    { extension, handler }: Subscriber,
    event: EventOf<Name> & { type: Name },
  ): Promise<ResultOf<Name> | undefined> {
    try {
      return (await handler(event, this.contextFor(extension))) as ResultOf<Name> | undefined;
    } catch (error) {
      this.emitError(describeFailure(extension.path, event.type, error));
      throw error;
    }
  }

  /** A handler that throws is reported, and counts as having given no answer. */
  async call<Name extends EventName>(
    subscriber: Subscriber,
    event: EventOf<Name> & { type: Name },
  ): Promise<ResultOf<Name> | undefined> {
    if (subscriber.extension.lifetime.endedBecause) return undefined;
    return this.callGate<Name>(subscriber, event).catch(() => undefined);
  }

  /** Stops at the first answer that cancels. Otherwise the answers are merged, and the later one wins. */
  async emit<Name extends EventName>(event: EventOf<Name> & { type: Name }): Promise<ResultOf<Name> | undefined> {
    let merged: object | undefined;
    for (const subscriber of this.subscribers(event.type)) {
      const answer = await this.call<Name>(subscriber, event);
      if (!answer || !event.type.startsWith("session_before_")) continue;
      merged = { ...merged, ...answer };
      if ("cancel" in merged && merged.cancel) break;
    }
    return merged as ResultOf<Name> | undefined;
  }

  onError(listener: ExtensionErrorListener): () => void {
    this.errorListeners.add(listener);
    for (const error of this.unheard.splice(0)) listener(error);
    return () => void this.errorListeners.delete(listener);
  }

  emitError(error: ExtensionError): void {
    if (this.errorListeners.size === 0 && this.unheard.length < 100) this.unheard.push(error);
    for (const listener of this.errorListeners) listener(error);
  }
}
