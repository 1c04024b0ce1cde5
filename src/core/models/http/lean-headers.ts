type HeaderSource = Iterable<readonly string[]> | Record<string, unknown>;

/**
 * The part of `Headers` that the OpenAI and Anthropic SDKs use. The build puts it in their scope, because the first
 * mention of the global one loads all of Node's fetch. `node:http` checks names and values when they are sent.
 */
export class LeanHeaders {
  readonly #values = new Map<string, string>();

  constructor(source: HeaderSource = []) {
    const pairs = Symbol.iterator in source ? (source as Iterable<readonly string[]>) : Object.entries(source);
    for (const [name, value] of pairs) this.append(String(name), value);
  }

  get(name: string): string | null {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name.toLowerCase());
  }

  set(name: string, value: unknown): void {
    this.#values.set(name.toLowerCase(), String(value).trim());
  }

  append(name: string, value: unknown): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  delete(name: string): void {
    this.#values.delete(name.toLowerCase());
  }

  forEach(visit: (value: string, name: string) => void): void {
    for (const [name, value] of this.#values) visit(value, name);
  }

  keys(): IterableIterator<string> {
    return this.#values.keys();
  }

  entries(): IterableIterator<[string, string]> {
    return this.#values.entries();
  }

  [Symbol.iterator](): IterableIterator<[string, string]> {
    return this.entries();
  }
}
