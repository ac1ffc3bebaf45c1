// The size limits on what Cutpoint reads and stores.

const MB = 1024 * 1024;

export const LIMITS = {
  logBytes: 4096 * MB,
  lineBytes: 256 * MB,
  /** The default limit of `zstd -d`. */
  zstdWindowBytes: 128 * MB,
  /** Blank or unreadable lines of a log, one after the other. */
  linesWithoutRecord: 100_000,
  /** Any other file that is read whole, as text. */
  textFileBytes: 256 * MB,
  workspaceFiles: 200_000,
  rubricBytes: MB,
  nesting: 200,
  /** A larger file is recorded by size and hash, and stays where it is. */
  storedFileBytes: 50 * MB,
  /** How much of a project one import copies into the library. */
  keptProjectBytes: 512 * MB,
} as const;

/** Whether parsed data nests deeper than the limit. Does not recurse, so any depth is safe to ask about. */
export function isNestedTooDeep(value: unknown): boolean {
  let level = new Set([value]);
  for (let depth = 0; level.size > 0; depth++) {
    if (depth > LIMITS.nesting) return true;
    const next = new Set<unknown>();
    for (const node of level) {
      if (typeof node === 'object' && node !== null) for (const child of Object.values(node)) next.add(child);
    }
    level = next;
  }
  return false;
}
