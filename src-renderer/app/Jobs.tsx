import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Job } from '../../src-main/lib/progress';
import { api } from '../rpc/client';
import { routeQueries } from '../rpc/queries';
import { Button } from '../ui/Button';
import { ErrorNote } from '../ui/feedback';

const POLL_MS = 300;
const jobQueries = routeQueries('jobs', 'jobs', ['list']);

function RunningJob({ job: { id, title, detail, fraction } }: { job: Job }): ReactNode {
  const cancel = useMutation({ mutationFn: () => api.jobs.cancel({ id }) });
  return (
    <div className="job stack">
      <div className="row">
        <div className="grow">
          <p className="truncate">
            <strong>{title}</strong>
          </p>
          <p className="faint truncate">{detail || 'Working…'}</p>
        </div>
        <Button busy={cancel.isPending || cancel.isSuccess} onClick={() => cancel.mutate()}>
          Cancel
        </Button>
      </div>
      <progress aria-label={title} value={fraction ?? undefined} />
      <ErrorNote error={cancel.error} />
    </div>
  );
}

/** The library's running jobs, those of the command line included. */
export function Jobs(): ReactNode {
  const jobs = useQuery({
    ...jobQueries.list(),
    refetchInterval: ({ state }) => (state.data?.length ? POLL_MS : false),
  });
  return (
    <section className="jobs stack" aria-label="Jobs" aria-live="polite">
      {!jobs.error && jobs.data?.map((job) => <RunningJob key={job.id} job={job} />)}
    </section>
  );
}
