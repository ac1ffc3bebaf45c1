import { useMutation } from '@tanstack/react-query';
import { Ban, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { Callout, ErrorNote } from '../../ui/feedback';
import type { SuiteReport } from './queries';

function RunningNote({ job }: { job: number }): ReactNode {
  const cancel = useMutation({ mutationFn: () => api.jobs.cancel({ id: job }) });
  const stop = { title: 'Stop mining', icon: Ban, run: () => cancel.mutate() };
  useCommands([stop]);
  return (
    <>
      <Callout tone="accent" button={{ ...stop, busy: cancel.isPending || cancel.isSuccess }}>
        This library is being mined. It goes on when you leave this screen, and you can review each task as it comes.
      </Callout>
      <ErrorNote error={cancel.error} />
    </>
  );
}

/** Shown above every tab, so that half a run is never taken for the whole. */
export function MiningBanner({ report, job }: { report: SuiteReport; job: number | undefined }): ReactNode {
  const { suite, untried } = report;
  const resume = {
    title: 'Resume mining',
    icon: Play,
    disabled: job !== undefined || untried === 0,
    run: () => navigate(links.makeSuite({ suite })),
  };
  useCommands([resume]);
  if (job !== undefined) return <RunningNote key={job} job={job} />;
  return (
    untried > 0 && (
      <Callout button={resume}>{`${count(untried, 'work unit has', 'work units have')} not been tried yet.`}</Callout>
    )
  );
}
