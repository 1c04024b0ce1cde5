const SLICE_MS = 2;

/**
 * Runs synchronous file work in short slices. Between them the event loop turns, so that replies are read and the
 * next requests go out while the disk is busy.
 */
export async function forEachPaced<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let sliceEnd = Date.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (Date.now() < sliceEnd) continue;
    await new Promise((resume) => setImmediate(resume));
    sliceEnd = Date.now() + SLICE_MS;
  }
}
