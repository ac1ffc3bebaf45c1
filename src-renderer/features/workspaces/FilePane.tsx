import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { api, RouteOutput } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Button, SegmentedControl } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { ChangeIcon } from '../../ui/files/ChangeIcon';
import { FileBar, SourceToggle } from '../../ui/files/FileBar';
import { FileContent, hasPreview } from '../../ui/files/FileContent';
import { FileDiff } from '../../ui/files/FileDiff';
import { PathText } from '../../ui/files/PathText';
import { FileRepair } from './FileRepair';
import { type CutRef, workspaceQueries } from './queries';
import type { NeighbourChanges } from './WorkspaceTree';

const VIEWS = [
  { value: 'file', label: 'File', hint: 'The file at the cut', keys: 'f' },
  { value: 'previous', label: 'Since previous', hint: 'What changed since the previous request', keys: 'p' },
  { value: 'next', label: 'Agent’s next', hint: 'What the recorded agent did next', keys: 'n' },
] as const;
const SHOWN_AT_FIRST = 6;

interface FilePaneProps {
  cut: CutRef;
  path: string | undefined;
  changes: NeighbourChanges | undefined;
  onOpenFile: (path: string) => void;
  onJump: (request: number) => void;
}

export const FilePane = memo(function FilePane({ path, ...rest }: FilePaneProps): ReactNode {
  return path === undefined ? <NoFile {...rest} /> : <OpenFile path={path} {...rest} />;
});

function NoFile({ changes, onOpenFile }: Omit<FilePaneProps, 'path'>): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const next = changes?.next ?? [];
  const shown = showsAll ? next : next.slice(0, SHOWN_AT_FIRST);
  const actions = shown.map(({ path: changed, change }) => (
    <Button
      key={changed}
      title={changed}
      onClick={() => {
        onOpenFile(changed);
        setParams({ view: 'next' });
      }}
    >
      <ChangeIcon change={change} />
      <PathText path={changed} />
    </Button>
  ));
  if (shown.length < next.length)
    actions.push(
      <Button key="" variant="quiet" onClick={() => setShowsAll(true)}>
        Show all {next.length}
      </Button>,
    );
  return (
    <div className="scroll no-file">
      <Empty icon={FileText} title="Pick a file" actions={next.length > 0 && actions}>
        See it as it stood at the cut, with the evidence for it.
        {next.length > 0 && ' Or see what the agent changed next:'}
      </Empty>
    </div>
  );
}

function OpenFile({ cut, path, changes, onJump }: FilePaneProps & { path: string }): ReactNode {
  const asked = useParam('view');
  const view = VIEWS.find(({ value }) => value === asked)?.value ?? 'file';
  const [source, setSource] = useState(false);
  const [wholeOf, setWholeOf] = useState<string>();
  const file = useQuery({
    ...workspaceQueries.file({ ...cut, path, whole: wholeOf === path, compare: view === 'file' ? [] : [view] }),
    placeholderData: keepPreviousData,
    gcTime: 5000,
  });
  const show = (value: string): void => setParams({ view: value === 'file' ? undefined : value });
  useCommands(
    VIEWS.map(({ value, hint, keys }) => ({ title: `Show ${hint.toLowerCase()}`, keys, run: () => show(value) })),
  );
  const changed = { file: [], previous: changes?.sincePrevious, next: changes?.next };
  const options = VIEWS.map((option) => ({
    ...option,
    marked: changed[option.value]?.some((change) => change.path === path),
  }));

  function content(data: RouteOutput<typeof api.workspace.file>, shown: CutRef & { path: string }): ReactNode {
    const shared = { path: shown.path, onOpenHuge: () => setWholeOf(path) };
    const isRepaired = JSON.stringify(data.replayed) !== JSON.stringify(data.view);
    const atCut = { label: isRepaired ? 'At the cut, before your repair' : 'At the cut', view: data.replayed };
    if (data.next)
      return <FileDiff {...shared} before={atCut} after={{ label: 'After the agent’s turn', view: data.next }} />;
    if (!data.previous) return <FileContent {...shared} view={data.view} source={source} />;
    if (shown.at === 1) return <Empty icon={FileText} title="There is no previous request" />;
    return (
      <FileDiff {...shared} before={{ label: `Before request ${shown.at - 1}`, view: data.previous }} after={atCut} />
    );
  }

  return (
    <>
      <FileBar path={file.data?.asked.path ?? path}>
        {view === 'file' && hasPreview(path, file.data?.view) && <SourceToggle on={source} onChange={setSource} />}
        <SegmentedControl label="View" value={view} options={options} onChange={show} />
      </FileBar>
      <Loaded query={file}>
        {(data) => (
          <div className="fill" aria-busy={file.isPlaceholderData}>
            {content(data, data.asked)}
            {data.file && (
              <FileRepair
                key={`${data.asked.at} ${data.asked.path}`}
                cut={{ session: cut.session, at: data.asked.at }}
                file={data.file}
                current={data.view}
                candidates={data.candidates}
                onJump={onJump}
              />
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}
