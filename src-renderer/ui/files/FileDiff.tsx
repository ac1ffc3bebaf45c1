import { Columns2, Equal } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { FileView } from '../../../src-main/platform/folders/shared/views';
import { IconButton } from '../Button';
import { Diff } from '../code';
import { Badge, Empty } from '../feedback';
import { FileContent } from './FileContent';

const useSplit = create(persist(() => ({ split: false }), { name: 'cutpoint:diff' }));

interface Side {
  label: string;
  view: FileView;
}

interface FileDiffProps {
  path: string;
  before: Side;
  after: Side;
  line?: number;
  onOpenHuge?: () => void;
}

function getDiffText({ view }: Side): string | undefined {
  if (view.form === 'absent') return '';
  return view.form === 'text' ? view.text : undefined;
}

/** What a reader could miss in the coloured lines, or what they cannot show at all. */
function describeSubtleChange(before: FileView, after: FileView): string | undefined {
  if (before.form === 'absent') return 'added';
  if (after.form === 'absent') return 'removed';
  if (before.form !== 'text' || after.form !== 'text') return undefined;
  if (before.text.replace(/\r\n?/g, '\n') === after.text.replace(/\r\n?/g, '\n')) return 'line ends only';
  return before.text.replace(/\s/g, '') === after.text.replace(/\s/g, '') ? 'whitespace only' : undefined;
}

export function FileDiff({ path, before, after, line, onOpenHuge }: FileDiffProps): ReactNode {
  const { split } = useSplit();
  const oldText = getDiffText(before);
  const newText = getDiffText(after);

  // Bytes that were not loaded cannot be called equal, so such files are only put side by side.
  if (oldText === undefined || newText === undefined) {
    return (
      <div className="sides">
        {[before, after].map(({ label, view }) => (
          <section key={label} className="fill" aria-label={label}>
            <h3 className="diff-bar bar faint">{label}</h3>
            <FileContent source {...{ path, view, onOpenHuge }} />
          </section>
        ))}
      </div>
    );
  }
  if (oldText === newText && before.view.form === after.view.form) {
    return (
      <Empty icon={Equal} title="No change">
        {before.label} and {after.label.toLowerCase()}:{' '}
        {after.view.form === 'absent' ? 'no such file' : 'the same text'}.
      </Empty>
    );
  }
  const remark = describeSubtleChange(before.view, after.view);
  return (
    <>
      <div className="diff-bar bar faint">
        <span className="truncate">
          {before.label} → {after.label.toLowerCase()}
        </span>
        {remark && <Badge>{remark}</Badge>}
        <span className="grow" />
        <IconButton
          label="Side by side"
          icon={Columns2}
          aria-pressed={split}
          onClick={() => useSplit.setState({ split: !split })}
        />
      </div>
      <Diff before={oldText} after={newText} {...{ path, split, line }} />
    </>
  );
}
