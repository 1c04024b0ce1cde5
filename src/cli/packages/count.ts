import { RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as `1 extension, 2 of 3 skills`. */
export function countResources(resources: { kind: ResourceKind; enabled?: boolean }[]): string {
  const counts = RESOURCE_KINDS.flatMap((kind) => {
    const all = resources.filter((resource) => resource.kind === kind);
    const on = all.filter(({ enabled }) => enabled !== false).length;
    return all.length === 0 ? [] : `${on < all.length ? `${on} of ` : ""}${counted(all.length, kind.slice(0, -1))}`;
  });
  return counts.join(", ");
}
