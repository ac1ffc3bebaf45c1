import { useQuery } from '@tanstack/react-query';
import { ListChecks, MessagesSquare, RefreshCw, SquareTerminal, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { resultQueries } from '../../features/results/queries';
import { RegradeDialog } from '../../features/results/RegradeDialog';
import { ResultVerdicts } from '../../features/results/ResultVerdicts';
import { rolloutQueries, suiteQueries } from '../../features/rollouts/queries';
import { describeMoment } from '../../lib/time';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { removeAndLeave } from '../../state/removal';
import { links, useParam } from '../../state/route';
import { ActionButton, LinkButton } from '../../ui/Button';
import { ActionDialog } from '../../ui/dialogs';
import { Badge, Loaded } from '../../ui/feedback';
import { Screen } from '../../ui/layout';
import { MoreMenu } from '../../ui/overlays';

export function ResultScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(resultQueries.get({ id }));
  const result = query.data;
  const [removing, setRemoving] = useState(false);
  const [regrading, setRegrading] = useState(false);
  const items = [{ title: 'Remove this result…', icon: Trash2, disabled: !result, run: () => setRemoving(true) }];
  const regrade = { title: 'Regrade this delivery…', keys: 'r', disabled: !result, run: () => setRegrading(true) };
  useCommands([regrade, ...items]);
  // A result does not know its rollout, so the link that leads here names it.
  const from = useParam('rollout');
  const rollout = useQuery({ ...rolloutQueries.get({ id: from ?? '' }), enabled: from !== undefined }).data;
  const suite = useQuery({ ...suiteQueries.list(), enabled: !!rollout }).data?.find(({ id }) => id === rollout?.suite);
  const list = links.results({ tab: 'deliveries' });
  const parent = suite ? { title: suite.name, href: links.suite(suite.id) } : { title: 'Results', href: list };
  const labels = result && (
    <>
      <Badge>version {result.version}</Badge>
      <span className="faint truncate">
        {result.delivery} · {describeMoment(result.time)}
      </span>
    </>
  );
  const actions = result && (
    <>
      <MoreMenu items={items} />
      {rollout && (
        <LinkButton icon={SquareTerminal} href={links.suite(rollout.suite, { tab: 'rollouts', rollout: rollout.id })}>
          Output
        </LinkButton>
      )}
      {rollout?.session !== undefined && (
        <LinkButton icon={MessagesSquare} href={links.session(rollout.session)}>
          Transcript
        </LinkButton>
      )}
      <ActionButton {...regrade} title="Regrade…" icon={RefreshCw} />
      <LinkButton icon={ListChecks} href={links.task(result.task, { tab: 'grade' })}>
        Open the task
      </LinkButton>
    </>
  );
  return (
    <Screen title={result?.title ?? 'Result'} {...{ parent, labels, actions }}>
      <Loaded query={query}>{(loaded) => <ResultVerdicts result={loaded} />}</Loaded>
      {regrading && result && <RegradeDialog result={result} onClose={() => setRegrading(false)} />}
      {removing && (
        <ActionDialog
          title="Remove this result?"
          description="It goes to the trash, with your decisions and the library’s copy of the delivery."
          verb="Remove"
          work={() => removeAndLeave(() => api.results.remove({ id }), list)}
          onClose={() => setRemoving(false)}
        />
      )}
    </Screen>
  );
}
