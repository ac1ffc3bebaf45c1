import type { Setup } from '../../../src-main/features/agents/shared/setup';
import { oneLine } from '../../../src-main/lib/words';

/** A script that starts with a comment is described by that. */
export function describeSetup({ agent, model, command }: Setup): string {
  if (agent === 'nothing') return 'A control that does nothing. It should fail.';
  if (agent === 'reference') return 'A control that hands in the task’s reference. It should pass.';
  return [agent === 'command' ? oneLine(/^# (.+)/.exec(command ?? '')?.[1] ?? command ?? '', 110) : agent, model]
    .filter(Boolean)
    .join(' · ');
}
