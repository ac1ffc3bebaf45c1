export interface Job {
  id: number;
  title: string;
  detail: string;
  /** From 0 to 1, where the amount of work is known. */
  fraction: number | null;
  started: number;
}

/** How long work reports its progress, and learns that it was cancelled. */
export interface Progress {
  signal: AbortSignal;
  report(detail: string, fraction?: number): void;
}

export const NO_PROGRESS: Progress = { signal: new AbortController().signal, report: () => undefined };
