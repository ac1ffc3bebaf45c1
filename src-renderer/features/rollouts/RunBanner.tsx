import { useMutation } from '@tanstack/react-query';
import { Ban, Play, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { countStates, describeStates } from '../../../src-main/model/suite';
import { count } from '../../../src-main/model/words';
import { api } from '../../rpc/client';
import type { SuiteDetail } from '../../rpc/queries';
import { useCommands } from '../../state/commands';
import { Button } from '../../ui/Button';
import { Callout, ErrorNote } from '../../ui/feedback';
import { type Again, AgainDialog } from './RestartDialog';

/** Stands above every tab, so that a report on half a run is never taken for the whole. */
export function RunBanner({ suite: { id, running, rollouts } }: { suite: SuiteDetail }): ReactNode {
  const [again, setAgain] = useState<Again>();
  const cancel = useMutation({ mutationFn: () => api.rollouts.cancel({ target: id }) });
  const states = countStates(rollouts);
  const unfinished = rollouts.length - states.done - states.error;
  const canResume = !running && unfinished > 0;
  const canRetry = !running && states.error > 0;
  useCommands([
    { title: 'Cancel the run', disabled: !running, run: () => cancel.mutate() },
    { title: 'Resume the run…', disabled: !canResume, run: () => setAgain('resume') },
    { title: 'Retry the errors…', disabled: !canRetry, run: () => setAgain('retry') },
  ]);
  return (
    <div className="banners">
      {running && (
        <Callout
          tone="accent"
          action={
            <Button icon={Ban} busy={cancel.isPending} onClick={() => cancel.mutate()}>
              Cancel the run
            </Button>
          }
        >
          {`A run is under way: ${describeStates(states)}.`}
        </Callout>
      )}
      {canResume && (
        <Callout
          tone="warn"
          action={
            <Button icon={Play} onClick={() => setAgain('resume')}>
              Resume…
            </Button>
          }
        >
          {`The run stopped with ${count(unfinished, 'rollout')} unfinished, and in no score.`}
        </Callout>
      )}
      {canRetry && (
        <Callout
          tone="warn"
          action={
            <Button icon={RotateCw} onClick={() => setAgain('retry')}>
              Retry…
            </Button>
          }
        >
          {`${count(states.error, 'rollout')} ended in an error, and errors are in no score. The causes are under Rollouts.`}
        </Callout>
      )}
      <ErrorNote error={cancel.error} />
      {again && (
        <AgainDialog
          again={again}
          target={id}
          what={again === 'retry' ? 'the errors' : 'the run'}
          onClose={() => setAgain(undefined)}
        />
      )}
    </div>
  );
}
