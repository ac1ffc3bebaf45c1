import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Ellipsis, ListChecks, MessagesSquare, RefreshCw, SquareTerminal, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { GradedItem } from '../../../src-main/model/verdict';
import { api } from '../../rpc/client';
import { read, type ResultDetail } from '../../rpc/queries';
import { removeShown } from '../../state/removal';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button, IconButton, LinkButton } from '../../ui/Button';
import { ConfirmDialog, Warnings } from '../../ui/dialogs';
import { Badge, Callout, Loaded } from '../../ui/feedback';
import { DeliveryDiff } from '../../features/tasks/DeliveryDiff';
import { FileBar } from '../../ui/files/FileBar';
import { FileContent } from '../../ui/files/FileContent';
import { FileDiff } from '../../ui/files/FileDiff';
import { Panes, Screen } from '../../ui/layout';
import { Menu } from '../../ui/overlays';
import { describeMoment } from '../../lib/time';
import { GradedRow } from '../../features/results/GradedRow';
import { RegradeDialog } from '../../features/results/RegradeDialog';
import { Summary } from '../../features/results/ScoreSummary';

export function ResultScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(read.result({ id }));
  const result = query.data;
  const [removing, setRemoving] = useState(false);
  const [regrading, setRegrading] = useState(false);
  const items = [{ title: 'Remove this result…', icon: Trash2, disabled: !result, run: () => setRemoving(true) }];
  useCommands([
    { title: 'Regrade this delivery…', keys: 'r', disabled: !result, run: () => setRegrading(true) },
    ...items,
  ]);
  // A result does not know its rollout, so the link that leads here names it.
  const from = useParam('rollout');
  const rollout = useQuery({ ...read.rollout({ id: from ?? '' }), enabled: from !== undefined }).data;
  const suite = useQuery({ ...read.suites(), enabled: !!rollout }).data?.find((one) => one.id === rollout?.suite);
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
      <Menu items={items}>
        <IconButton label="More actions" icon={Ellipsis} />
      </Menu>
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
      <Button icon={RefreshCw} keys="r" onClick={() => setRegrading(true)}>
        Regrade…
      </Button>
      <LinkButton icon={ListChecks} href={links.task(result.task, { tab: 'grade' })}>
        Open the task
      </LinkButton>
    </>
  );
  return (
    <Screen title={result?.title ?? 'Result'} {...{ parent, labels, actions }}>
      <Loaded query={query}>{(loaded) => <Verdicts result={loaded} />}</Loaded>
      {regrading && result && <RegradeDialog result={result} onClose={() => setRegrading(false)} />}
      {removing && (
        <ConfirmDialog
          title="Remove this result?"
          description="It goes to the trash, with your decisions and the library’s copy of the delivery."
          verb="Remove"
          work={() => removeShown(() => api.results.remove({ id }), list)}
          onClose={() => setRemoving(false)}
        />
      )}
    </Screen>
  );
}

const mostUrgent = (items: GradedItem[]): GradedItem | undefined =>
  items.find(({ verdict }) => verdict === 'fail') ?? items.find(({ verdict }) => verdict === 'ungraded') ?? items[0];

function Verdicts({ result }: { result: ResultDetail }): ReactNode {
  const { items, changes, message } = result;
  // Chosen once, or deciding the first failure would move the screen on to the next.
  const [first] = useState(() => mostUrgent(items)?.id);
  const selectedId = useParam('item') ?? first;
  const index = items.findIndex(({ id }) => id === selectedId);
  const selected = items[index];
  const select = (item: GradedItem | undefined): void => item && setParams({ item: item.id, file: undefined });
  const misses = items.filter(({ verdict }) => verdict === 'fail' || verdict === 'ungraded');
  useCommands([
    { title: 'Next item', keys: 'j', run: () => select(items[index + 1]) },
    { title: 'Previous item', keys: 'k', run: () => select(items[index - 1]) },
    {
      title: 'Next failed or ungraded item',
      keys: 'n',
      run: () => select(misses.find((item) => items.indexOf(item) > index) ?? misses[0]),
    },
  ]);

  const list = (
    <ol className="scroll" aria-label="Verdicts">
      {items.map((item) => (
        <GradedRow key={item.id} result={result.id} item={item} open={item === selected} onOpen={() => select(item)} />
      ))}
    </ol>
  );
  const delivery = (
    <DeliveryDiff
      path={useParam('file') ?? selected?.file}
      onSelect={(file) => setParams({ file })}
      {...{ changes, message }}
    >
      {(path) => <DeliveredFile result={result} path={path} pointed={selected} />}
    </DeliveryDiff>
  );
  return (
    <>
      <Summary score={result.score} />
      <div className="result-warnings banners">
        {!result.sandboxed && <Callout tone="warn">Command checks were allowed to run without a sandbox.</Callout>}
        <Warnings warnings={result.warnings} />
      </div>
      <Panes
        name="result"
        panes={[
          { label: 'Items', share: 40, least: 340, content: list },
          { label: 'Delivery', share: 60, least: 400, content: delivery },
        ]}
      />
    </>
  );
}

function DeliveredFile({
  result,
  path,
  pointed,
}: {
  result: ResultDetail;
  path: string;
  pointed?: GradedItem;
}): ReactNode {
  const [wholeOf, setWholeOf] = useState<string>();
  const query = useQuery({
    ...read.resultFile({ id: result.id, path, whole: wholeOf === path }),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {({ before, after, asked }) => {
        const shared = {
          path: asked.path,
          line: pointed?.file === asked.path ? pointed.line : undefined,
          onOpenHuge: () => setWholeOf(path),
        };
        const changed = result.changes.some((change) => change.path === asked.path);
        return (
          <div className="fill" aria-busy={query.isPlaceholderData}>
            <FileBar path={asked.path}>{!changed && after.form !== 'absent' && <Badge>unchanged</Badge>}</FileBar>
            {changed ? (
              <FileDiff
                {...shared}
                before={{ label: 'At the cut', view: before }}
                after={{ label: 'As delivered', view: after }}
              />
            ) : (
              <FileContent {...shared} source view={after} />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
