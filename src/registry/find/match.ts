import type { Listing } from "./types.ts";

/** The listings that hold every word. Those whose name holds them come first, and an exact name before all. */
export function matchListings<Item extends Listing>(listings: Item[], words: string[]): Item[] {
  const wanted = words.map((word) => word.toLowerCase());
  const holdsAll = (text: string): boolean => wanted.every((word) => text.toLowerCase().includes(word));
  const rank = ({ name }: Listing): number => (name.toLowerCase() === wanted.join(" ") ? 0 : holdsAll(name) ? 1 : 2);
  return listings
    .filter(({ name, description, keywords }) => holdsAll([name, description, ...keywords].join(" ")))
    .sort((a, b) => rank(a) - rank(b));
}
