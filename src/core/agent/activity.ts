/** A retry or a compaction may take place inside a run. */
export type Task = "run" | "retry" | "compaction" | "navigation" | "reload" | "preview";
/** The user's own shell command, or a tool that a command runs. */
export type SideTask = "bash" | "tool";

/** What a session is busy with, how to stop it, and how to wait for it. */
export class Activity {
  private readonly running = new Map<Task, AbortController>();
  private readonly sideTasks: Record<SideTask, Set<AbortController>> = { bash: new Set(), tool: new Set() };
  private arriving = 0;
  private waiters: { isDue: () => boolean; wake: () => void }[] = [];
  /** Set from the close of a run until its `agent_settled` handlers have finished. What they ask for waits here. */
  private deferred: (() => void)[] | undefined;

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  /** Whether a message can still join a run. */
  get hasOpenRun(): boolean {
    return this.is("run") && !this.deferred;
  }

  get canStartRun(): boolean {
    return this.isIdle && !this.deferred;
  }

  get isSettling(): boolean {
    return this.deferred !== undefined;
  }

  is(task: Task): boolean {
    return this.running.has(task);
  }

  abort(task?: Task): void {
    for (const [name, controller] of this.running) if ((task ?? name) === name) controller.abort();
  }

  async during<T>(task: Task, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    if (this.running.get("run")?.signal.aborted) controller.abort();
    this.running.set(task, controller);
    try {
      return await work(controller.signal);
    } finally {
      this.running.delete(task);
      this.wakeWaiters();
    }
  }

  /** Runs work that does not make the session busy, of which there may be several at once. */
  async alongside<T>(kind: SideTask, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    this.sideTasks[kind].add(controller);
    try {
      return await work(controller.signal);
    } finally {
      this.sideTasks[kind].delete(controller);
    }
  }

  hasSideTask(kind: SideTask): boolean {
    return this.sideTasks[kind].size > 0;
  }

  abortSideTasks(kind: SideTask): void {
    for (const controller of this.sideTasks[kind]) controller.abort();
  }

  /** Marks input that is on its way to a run. The session still counts as idle, but `settled` waits for it. */
  expect(): () => void {
    let hasArrived = false;
    this.arriving++;
    return () => {
      if (!hasArrived) this.arriving--;
      hasArrived = true;
      this.wakeWaiters();
    };
  }

  /** Runs `work` as the task "run", and then `announce`, with the session idle but new runs held back. */
  async run(work: (signal: AbortSignal) => Promise<void>, announce: () => Promise<void>): Promise<void> {
    try {
      await this.during("run", work);
    } finally {
      this.closeRun();
      await announce();
      const deferred = this.deferred ?? [];
      this.deferred = undefined;
      for (const start of deferred) start();
      this.wakeWaiters();
    }
  }

  /** The run has looked at its queues for the last time. A message that comes now must wait and start another. */
  closeRun(): void {
    this.deferred ??= [];
  }

  /** Starts `work` now, or once the `agent_settled` handlers have all finished. */
  afterSettling<T>(work: () => Promise<T>): Promise<T> {
    const { deferred } = this;
    return deferred ? new Promise((resolve) => deferred.push(() => resolve(this.afterSettling(work)))) : work();
  }

  /** Resolves when `isDue` holds. It is checked whenever a task ends. */
  async until(isDue: () => boolean): Promise<void> {
    if (!isDue()) await new Promise<void>((wake) => this.waiters.push({ isDue, wake }));
  }

  /** Resolves when nothing is running and nothing is about to. */
  async settled(): Promise<void> {
    const isQuiet = (): boolean => this.isIdle && this.arriving === 0;
    // A caller that finds it quiet may be an `agent_settled` handler, which must not wait for itself.
    if (!isQuiet()) await this.until(() => isQuiet() && !this.deferred);
  }

  private wakeWaiters(): void {
    const due = this.waiters.filter(({ isDue }) => isDue());
    this.waiters = this.waiters.filter((waiter) => !due.includes(waiter));
    for (const { wake } of due) wake();
  }
}
