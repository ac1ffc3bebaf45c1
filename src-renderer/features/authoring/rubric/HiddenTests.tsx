import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { listSome } from '../../../../src-main/lib/words';
import { api } from '../../../rpc/client';
import { Button } from '../../../ui/Button';
import { ErrorNote } from '../../../ui/feedback';
import { changeDraft, type OpenTask } from '../../tasks/useTask';

const SOURCES = { original: 'Take the recorded agent’s tests', reference: 'Take the reference’s tests' } as const;
type Source = keyof typeof SOURCES;

export function HiddenTests({ task }: { task: OpenTask }): ReactNode {
  const { id } = task;
  const sources = (['original', 'reference'] as const).filter((from) => task.changes[from]);
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: (from: Source) => changeDraft(id, () => api.hiddenTests.take({ id, from })),
  });
  return (
    <>
      <div className="row">
        {sources.map((from) => (
          <Button key={from} disabled={isPending} onClick={() => mutate(from)}>
            {SOURCES[from]}
          </Button>
        ))}
      </div>
      {error && <ErrorNote error={error} />}
      {data && (
        <p className="faint" role="status">
          Hidden tests, now among the task’s checks: {listSome(data.paths)}.
          {data.doubtful.length > 0 && ` Replay could not recover the changes to ${listSome(data.doubtful)}.`}
        </p>
      )}
    </>
  );
}
