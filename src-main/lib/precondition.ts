// A conditional write: one that replaces values, and is refused if its caller has not seen what it would replace.
import { z } from 'zod';
import { isSameValue } from './align';
import { CutpointError } from './errors';

export const STALE_WRITE = {
  meaning: 'Another window or command has just changed this too, so nothing was saved.',
  remedy: 'Look at its values now, and save again.',
};

/** The record as the caller read it, or null if there was none. Without it, a write replaces whatever is there. */
export const Base = z
  .record(z.string(), z.unknown())
  .nullable()
  .optional()
  .describe('The record as you read it, to be refused if it has changed since');
export type Base = z.infer<typeof Base>;

/** Compares `fields`, by default all that either side has. Call it in the transaction of the write. */
export function requireUnchanged(base: Base, saved: object | null | undefined, fields?: readonly string[]): void {
  if (base === undefined) return;
  const now: Record<string, unknown> = { ...saved };
  const isChanged = (field: string): boolean => !isSameValue(base?.[field] ?? null, now[field] ?? null);
  if ((fields ?? Object.keys({ ...base, ...now })).some(isChanged))
    throw new CutpointError('conflict', `${STALE_WRITE.meaning} ${STALE_WRITE.remedy}`);
}
