// The options of a run, what it will do with them, and the user's agreement.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { hasWork, type MiningReport } from '../../../../src-main/features/mining/shared/mining';
import type { RejectionKind } from '../../../../src-main/features/mining/shared/rejections';
import { count } from '../../../../src-main/lib/words';
import { api, type RouteInput } from '../../../rpc/client';
import { useWork } from '../../../rpc/useWork';
import { useEntered } from '../../../state/entered';
import { links, navigate, useRoute } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { Callout, ErrorNote, Loaded } from '../../../ui/feedback';
import { TextField, validateInteger } from '../../../ui/fields';
import { Section } from '../../../ui/layout';
import { Funnel } from '../funnel/Funnel';
import { miningQueries, useMiningJob } from '../queries';
import { type Access, AccessNote } from './AccessNote';
import { AgentsNote, NO_AGENTS } from './AgentsNote';
import { PlanView } from './PlanView';

const MAX_TASKS = 10_000;

interface MiningFormProps {
  /** Library ids. */
  sessions: string[];
  /** The engine then picks the sessions, and leaves out those that rollouts recorded. */
  isWholeLibrary?: boolean;
  suite?: string;
  access: Access;
  retry?: RejectionKind;
  /** Stand before the form's own. */
  fields?: ReactNode;
  /** Stand below the fields. */
  children?: ReactNode;
}

export function MiningForm(props: MiningFormProps): ReactNode {
  const { sessions, isWholeLibrary, suite, retry, fields, children } = props;
  const [access, setAccess] = useState(props.access);
  const [agents, setAgents] = useState(NO_AGENTS);
  // A run that is resumed stops where it was meant to.
  const [limit, setLimit] = useEntered('mining count', '');
  const problem = limit.trim() ? validateInteger(limit, 1, MAX_TASKS) : undefined;
  const stopAt = problem ? undefined : Number(limit) || undefined;
  const isMining = useMiningJob() !== undefined;

  /** All that the plan depends on. An option that is added here is planned with, and then run with. */
  const options: RouteInput<typeof api.mining.plan> = {
    ...access,
    ...agents,
    retry,
    paths: isWholeLibrary ? [] : sessions,
  };
  const { queryKey, queryFn } = miningQueries.plan(options);
  const plan = useQuery({
    queryKey: [...queryKey, sessions],
    queryFn,
    enabled: sessions.length > 0 && !isMining,
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  const start = useWork(
    (call, paths: string[]) => api.mining.run({ ...options, paths, suite, count: stopAt, detach: true }, call),
    (report) => {
      const isHere = useRoute.getState().path.join() === 'mining,new';
      if (report.suite && isHere) navigate(links.mined(report.suite, { tab: 'funnel' }));
    },
  );
  const isAskedFor = !plan.isFetching && start.submittedAt > plan.dataUpdatedAt;
  const withoutSuite = isAskedFor && start.data?.suite === null ? start.data : undefined;

  function planned(): ReactNode {
    if (sessions.length === 0) return null;
    if (isMining && !start.isPending && !start.isSuccess)
      return <Callout>This library is being mined already. Another run can start when that one ends.</Callout>;
    return (
      <Loaded query={plan} waiting="Ranking the work in these sessions…">
        {(shown) => (
          <div className="stack loose" aria-busy={plan.isFetching}>
            <PlanView plan={shown} limit={stopAt} onCorrected={() => void plan.refetch()} />
            {hasWork(shown) && <AccessNote access={access} onChange={setAccess} />}
            <ErrorNote error={start.error} />
            {withoutSuite ? (
              <NoSuite report={withoutSuite} />
            ) : (
              <footer className="mining-agreement row">
                <p className="grow faint">
                  {hasWork(shown)
                    ? `Starting runs the code of ${count(shown.projects.length, 'project')} in the sandbox. You can stop at any time.`
                    : 'There is nothing new to try, so nothing is run.'}
                </p>
                <Button
                  variant="primary"
                  icon={hasWork(shown) ? Play : undefined}
                  busy={start.isPending}
                  disabled={plan.isFetching || plan.isError || problem !== undefined}
                  onClick={() => start.mutate(shown.sessions)}
                >
                  {hasWork(shown) ? 'Agree and start' : 'Show what was found'}
                </Button>
              </footer>
            )}
          </div>
        )}
      </Loaded>
    );
  }

  return (
    <>
      <Section title="What to mine">
        <div className="mining-fields">
          {fields}
          <TextField
            label="Stop at this many tasks"
            placeholder="No limit"
            value={limit}
            onChange={setLimit}
            problem={problem}
          />
        </div>
        {children}
      </Section>
      {sessions.length > 0 && <AgentsNote agents={agents} onChange={setAgents} />}
      {planned()}
    </>
  );
}

/** The logs alone ruled every unit out, so there is no suite whose screen could show why. */
function NoSuite({ report }: { report: MiningReport }): ReactNode {
  return (
    <div className="mining-outcome card fill">
      <Funnel report={report} isRunning={false} />
    </div>
  );
}
