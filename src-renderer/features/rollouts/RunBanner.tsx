import { useMutation } from '@tanstack/react-query';
import { Ban, Play, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { countStates, describeStates } from '../../../src-main/features/rollouts/shared/suite';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { Callout, ErrorNote } from '../../ui/feedback';
import type { SuiteDetail } from './queries';
import { type RestartAction, RestartDialog } from './RestartDialog';

/** Shown above every tab, so that a report on half a run is never taken for the whole. */
export function RunBanner({ suite: { id, running, rollouts } }: { suite: SuiteDetail }): ReactNode {
  const [restart, setRestart] = useState<RestartAction>();
  const cancel = useMutation({ mutationFn: () => api.rollouts.cancel({ target: id }) });
  const states = countStates(rollouts);
  const unfinished = rollouts.length - states.done - states.error;
  const canResume = !running && unfinished > 0;
  const canRetry = !running && states.error > 0;
  const stop = { title: 'Cancel the run', icon: Ban, disabled: !running, run: () => cancel.mutate() };
  const resume = { title: 'Resume the run…', icon: Play, disabled: !canResume, run: () => setRestart('resume') };
  const retry = { title: 'Retry the errors…', icon: RotateCw, disabled: !canRetry, run: () => setRestart('retry') };
  useCommands([stop, resume, retry]);
  return (
    <div className="banners">
      {running && (
        <Callout tone="accent" button={{ ...stop, busy: cancel.isPending }}>
          {`A run is under way: ${describeStates(states)}.`}
        </Callout>
      )}
      {canResume && (
        <Callout tone="warn" button={{ ...resume, title: 'Resume…' }}>
          {`The run stopped with ${count(unfinished, 'rollout')} unfinished, and in no score.`}
        </Callout>
      )}
      {canRetry && (
        <Callout tone="warn" button={{ ...retry, title: 'Retry…' }}>
          {`${count(states.error, 'rollout')} ended in an error, and errors are in no score. The causes are under Rollouts.`}
        </Callout>
      )}
      <ErrorNote error={cancel.error} />
      {restart && (
        <RestartDialog
          action={restart}
          target={id}
          what={restart === 'retry' ? 'the errors' : 'the run'}
          onClose={() => setRestart(undefined)}
        />
      )}
    </div>
  );
}
