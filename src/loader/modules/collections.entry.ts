/*
 * Pi needs Node 22, so its packages may use the set operations and iterator helpers that Node 20 lacks. These are
 * plain versions: core-js has exact ones, but takes as long to load as a dozen extensions.
 */
import { addMissing } from "../../base/polyfills.ts";

type Items = IterableIterator<unknown>;
type Callback = (item: unknown, index: number) => unknown;
type Members = Set<unknown>;

const setOperations: ThisType<Members> & Record<string, (other: Members) => unknown> = {
  union(other) {
    return new Set([...this, ...other.keys()]);
  },
  intersection(other) {
    return new Set([...this].filter((member) => other.has(member)));
  },
  difference(other) {
    return new Set([...this].filter((member) => !other.has(member)));
  },
  symmetricDifference(other) {
    return new Set([...this, ...other.keys()].filter((member) => this.has(member) !== other.has(member)));
  },
  isSubsetOf(other) {
    return [...this].every((member) => other.has(member));
  },
  isSupersetOf(other) {
    return [...other.keys()].every((member) => this.has(member));
  },
  isDisjointFrom(other) {
    return ![...this].some((member) => other.has(member));
  },
};

function* mapped<Result>(items: Items, callback: (item: unknown, index: number) => Result): Generator<Result> {
  let index = 0;
  for (const item of items) yield callback(item, index++);
}

function* filtered(items: Items, test: Callback): Generator {
  let index = 0;
  for (const item of items) if (test(item, index++)) yield item;
}

function hasAny(items: Items): boolean {
  for (const _ of items) return true;
  return false;
}

const iteratorHelpers: ThisType<Items> & Record<string, unknown> = {
  map(callback: Callback) {
    return mapped(this, callback);
  },
  filter(test: Callback) {
    return filtered(this, test);
  },
  *flatMap(callback: (item: unknown, index: number) => Items) {
    for (const inner of mapped(this, callback)) yield* inner;
  },
  drop(count: number) {
    return filtered(this, (_, index) => index >= count);
  },
  *take(count: number) {
    let left = count;
    if (left < 1) return;
    for (const item of this) {
      yield item;
      if (--left < 1) return;
    }
  },
  toArray() {
    return [...this];
  },
  forEach(callback: Callback) {
    for (const _ of mapped(this, callback));
  },
  reduce(callback: (total: unknown, item: unknown, index: number) => unknown, ...initial: [unknown]) {
    return [...this].reduce(callback, ...initial);
  },
  find(test: Callback) {
    const [first] = filtered(this, test);
    return first;
  },
  some(test: Callback) {
    return hasAny(filtered(this, test));
  },
  every(test: Callback) {
    return !hasAny(filtered(this, (item, index) => !test(item, index)));
  },
};

addMissing(Set.prototype, setOperations);
addMissing(Object.getPrototypeOf(Object.getPrototypeOf([].values())), iteratorHelpers);
