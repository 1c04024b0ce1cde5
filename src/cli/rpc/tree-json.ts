import type { SessionTreeNode } from "../../core/session/entries.ts";

/** JSON that is already written, to be placed in a response as it is. */
export class JsonText {
  constructor(readonly text: string) {}
}

/** A conversation nests one level for each entry, which is deeper than `JSON.stringify` can recurse. */
export function treeToJson(roots: SessionTreeNode[]): string {
  const parts: string[] = [];
  const pending: (SessionTreeNode | string)[] = [];
  const openList = (nodes: SessionTreeNode[], closing: string): void => {
    parts.push("[");
    pending.push(closing);
    for (const [index, node] of nodes.toReversed().entries()) pending.push(...(index > 0 ? [",", node] : [node]));
  };
  openList(roots, "]");
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") parts.push(next);
    else {
      const { children, ...own } = next;
      parts.push(`${JSON.stringify(own).slice(0, -1)},"children":`);
      openList(children, "]}");
    }
  }
  return parts.join("");
}
