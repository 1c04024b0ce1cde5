import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

type Parentage = [pid: number, parent: number];

function readParentage(pid: string): Parentage[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // The name, in brackets, may hold anything. The state and then the parent follow it.
    return [[Number(pid), Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[1])]];
  } catch {
    return [];
  }
}

function listProcesses(): Parentage[] {
  if (process.platform === "linux") return readdirSync("/proc").filter(Number).flatMap(readParentage);
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).stdout ?? "";
  return [...table.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
}

function withDescendants(roots: Iterable<number>): Set<number> {
  const processes = listProcesses();
  const tree = new Set(roots);
  for (const member of tree) for (const [pid, parent] of processes) if (parent === member) tree.add(pid);
  return tree;
}

/**
 * Signals processes, their descendants, and the process groups that any of them lead: a group finds the orphans,
 * and descent finds those that left the group. Returns the processes, since their links vanish as they die.
 */
export function signalTree(roots: Iterable<number>, signal: NodeJS.Signals): Set<number> {
  if (process.platform === "win32") {
    for (const pid of roots) spawnSync("taskkill", ["/F", "/T", "/PID", String(pid)], { windowsHide: true });
    return new Set();
  }
  const tree = withDescendants(roots);
  for (const target of [...tree].flatMap((pid) => [-pid, pid])) {
    try {
      process.kill(target, signal);
    } catch {
      // It has gone already, or leads no group.
    }
  }
  return tree;
}
