// What the judge was given, for a person to look through.
import { useQuery } from '@tanstack/react-query';
import { File, FileText, ScrollText } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Answer, api } from '../../../rpc/client';
import { read } from '../../../rpc/queries';
import { useCommands } from '../../../state/commands';
import { Segments } from '../../../ui/Button';
import { Code } from '../../../ui/code';
import { Badge, Empty, Loaded } from '../../../ui/feedback';
import { Browser } from '../../../ui/files/FileBrowser';
import { DeliveryDiff } from '../../tasks/DeliveryDiff';
import { FileBar } from '../../../ui/files/FileBar';
import { FileContent } from '../../../ui/files/FileContent';
import { FileDiff } from '../../../ui/files/FileDiff';
import { FileTree } from '../../../ui/files/FileTree';
import { Markdown } from '../../../ui/Markdown';

type Heard = Answer<typeof api.review.get>;

const VIEWS = [
  { value: 'changes', label: 'Changes', hint: 'C' },
  { value: 'files', label: 'All files', hint: 'W' },
  { value: 'instruction', label: 'Instruction', hint: 'I' },
  { value: 'log', label: 'Log', hint: 'L' },
] as const;

function Delivered({ heard: { result, changes }, path }: { heard: Heard; path: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const query = useQuery(read.resultFile({ id: result, path, whole }));
  const changed = changes.some((change) => change.path === path);
  const shared = { path, onOpenHuge: () => setWhole(true) };
  return (
    <>
      <FileBar path={path}>{!changed && <Badge>unchanged</Badge>}</FileBar>
      <Loaded query={query}>
        {({ before, after }) =>
          changed ? (
            <FileDiff
              {...shared}
              before={{ label: 'At the cut', view: before }}
              after={{ label: 'As delivered', view: after }}
            />
          ) : (
            <FileContent {...shared} source={false} view={after} />
          )
        }
      </Loaded>
    </>
  );
}

export function Exhibits({ heard }: { heard: Heard }): ReactNode {
  const { changes, message, instruction, log, item } = heard;
  const files = useMemo(() => heard.files.map((path) => ({ path })), [heard.files]);
  const hinted = item.check.kind === 'judge' ? [item.check.files].flat() : [];
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>('changes');
  const [changed, setChanged] = useState(changes.find(({ path }) => hinted.includes(path))?.path);
  const [opened, setOpened] = useState(heard.files.find((path) => hinted.includes(path)));
  useCommands(
    VIEWS.map(({ value, label, hint }) => ({
      title: `Show ${label}`,
      keys: hint.toLowerCase(),
      run: () => setView(value),
    })),
  );

  return (
    <>
      <div className="bar">
        <Segments label="Evidence" value={view} options={VIEWS} onChange={setView} />
      </div>
      {view === 'changes' && (
        <DeliveryDiff path={changed} onSelect={setChanged} {...{ changes, message }}>
          {(path) => <Delivered key={path} heard={heard} path={path} />}
        </DeliveryDiff>
      )}
      {view === 'files' && (
        <Browser
          tree={
            <FileTree
              label="Delivered files"
              files={files}
              selected={opened}
              onSelect={setOpened}
              icon={() => <File />}
            />
          }
        >
          {opened === undefined ? (
            <Empty icon={FileText} title="Pick a file" />
          ) : (
            <Delivered key={opened} heard={heard} path={opened} />
          )}
        </Browser>
      )}
      {view === 'instruction' && (
        <div className="document scroll" tabIndex={0}>
          <Markdown text={instruction} />
        </div>
      )}
      {view === 'log' &&
        (log === undefined ? (
          <Empty icon={ScrollText} title="This delivery has no log">
            Decide from its changes and its closing message.
          </Empty>
        ) : (
          <Code path="log.txt" text={log} />
        ))}
    </>
  );
}
