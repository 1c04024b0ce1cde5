function withResolvers<T>(): { promise: Promise<T>; resolve(value: T): void; reject(reason: unknown): void } {
  let settle!: { resolve(value: T): void; reject(reason: unknown): void };
  const promise = new Promise<T>((resolve, reject) => {
    settle = { resolve, reject };
  });
  return { promise, ...settle };
}

function groupIntoMap<Item, Key>(items: Iterable<Item>, keyOf: (item: Item, index: number) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

function groupIntoObject<Item>(items: Iterable<Item>, keyOf: (item: Item, index: number) => PropertyKey): object {
  const groups = groupIntoMap(items, (item, index) => {
    const key = keyOf(item, index);
    return typeof key === "symbol" ? key : String(key);
  });
  return Object.assign(Object.create(null), Object.fromEntries(groups));
}

async function fromAsync<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  map: (item: Item, index: number) => unknown = (item) => item,
): Promise<unknown[]> {
  const isIterable = Symbol.asyncIterator in Object(items) || Symbol.iterator in Object(items);
  const results: unknown[] = [];
  for await (const item of isIterable ? items : Array.from(items as Iterable<Item>)) {
    results.push(await map(item, results.length));
  }
  return results;
}

export function addMissing(owner: object, methods: object): void {
  for (const [name, value] of Object.entries(methods)) {
    if (!(name in owner)) Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  }
}

/** Supplies Node 20 with the built-ins of Node 22 that pi-ai and packages written for Pi call. */
export function installPolyfills(): void {
  addMissing(Promise, { withResolvers });
  addMissing(Map, { groupBy: groupIntoMap });
  addMissing(Object, { groupBy: groupIntoObject });
  addMissing(Array, { fromAsync });
}
