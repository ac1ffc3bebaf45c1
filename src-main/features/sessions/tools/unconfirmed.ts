// Changes that an agent asked for, in a log that does not say whether they were made.
import type { SessionBuilder } from '../reading/builder';
import { TICK } from '../reading/clock';
import type { FileEvent } from '../shared/events';
import type { LoggedCall } from './tool-calls';

/** Most such calls succeed, so replay applies the changes. Their files are doubtful until other evidence agrees. */
export function addUnconfirmedChanges(
  builder: SessionBuilder,
  { name, end }: LoggedCall,
  changes: FileEvent[],
  paths: string[],
): void {
  for (const change of changes) builder.event(change);
  const after = end + TICK / 2;
  builder.barrier({ start: after, end: after }, `a call of ${name} whose result is not in the log`, paths);
}
