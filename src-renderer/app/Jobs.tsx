import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { errorMessage } from '../../src-main/lib/errors';
import type { Job } from '../../src-main/lib/progress';
import { api } from '../rpc/client';
import { jobQueries } from '../rpc/queries';
import { Button } from '../ui/Button';

const POLL_MS = 300;

function RunningJob({ job: { id, title, detail, fraction } }: { job: Job }): ReactNode {
  const cancel = useMutation({ mutationFn: () => api.jobs.cancel({ id }) });
  return (
    <div className="job row">
      <progress aria-label={title} value={fraction ?? undefined} />
      <p className="truncate" title={`${title}: ${detail}`}>
        <strong>{title}</strong>{' '}
        {cancel.error ? (
          <span className="problem" role="alert">
            {errorMessage(cancel.error)}
          </span>
        ) : (
          <span className="faint">{detail || 'Working…'}</span>
        )}
      </p>
      <Button variant="quiet" busy={cancel.isPending || cancel.isSuccess} onClick={() => cancel.mutate()}>
        Cancel
      </Button>
    </div>
  );
}

/** The library's running jobs, those of the command line included. Its bar is always there, so that no job moves the screen. */
export function Jobs(): ReactNode {
  const jobs = useQuery({
    ...jobQueries.list(),
    refetchInterval: ({ state }) => (state.data?.length ? POLL_MS : false),
  });
  return (
    <section className="jobs row" aria-label="Jobs" aria-live="polite">
      {!jobs.error && jobs.data?.map((job) => <RunningJob key={job.id} job={job} />)}
    </section>
  );
}
