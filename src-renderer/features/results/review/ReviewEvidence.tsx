// What the judge was given, for a person to look through.
import { File, FileText, ScrollText } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { api, RouteOutput } from '../../../rpc/client';
import { useCommands } from '../../../state/commands';
import { SegmentedControl } from '../../../ui/Button';
import { Code } from '../../../ui/code';
import { Empty } from '../../../ui/feedback';
import { FileBrowser } from '../../../ui/files/FileBrowser';
import { FileTree } from '../../../ui/files/FileTree';
import { MarkdownDocument } from '../../../ui/Markdown';
import { DeliveryDiff } from '../../tasks/DeliveryDiff';
import { DeliveredFile } from '../DeliveredFile';

type EvidenceData = RouteOutput<typeof api.review.get>;

const VIEWS = [
  { value: 'changes', label: 'Changes', hint: 'C' },
  { value: 'files', label: 'All files', hint: 'W' },
  { value: 'instruction', label: 'Instruction', hint: 'I' },
  { value: 'log', label: 'Log', hint: 'L' },
] as const;

export function ReviewEvidence({ evidence }: { evidence: EvidenceData }): ReactNode {
  const { result, changes, message, instruction, log, item } = evidence;
  const files = useMemo(() => evidence.files.map((path) => ({ path })), [evidence.files]);
  const hinted = item.check.kind === 'judge' ? [item.check.files].flat() : [];
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>('changes');
  const [changed, setChanged] = useState(changes.find(({ path }) => hinted.includes(path))?.path);
  const [opened, setOpened] = useState(evidence.files.find((path) => hinted.includes(path)));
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
        <SegmentedControl label="Evidence" value={view} options={VIEWS} onChange={setView} />
      </div>
      {view === 'changes' && (
        <DeliveryDiff path={changed} onSelect={setChanged} {...{ changes, message }}>
          {(path) => <DeliveredFile key={path} {...{ result, changes, path }} />}
        </DeliveryDiff>
      )}
      {view === 'files' && (
        <FileBrowser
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
            <DeliveredFile key={opened} path={opened} {...{ result, changes }} />
          )}
        </FileBrowser>
      )}
      {view === 'instruction' && <MarkdownDocument text={instruction} />}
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
