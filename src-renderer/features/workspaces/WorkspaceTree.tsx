import { Pencil } from 'lucide-react';
import { memo, type ReactNode, useMemo, useRef, useState } from 'react';
import type { TreeFile } from '../../../src-main/features/replay/shared/file-tree';
import { isDoubtful } from '../../../src-main/features/replay/shared/workspace';
import { count, listSome } from '../../../src-main/lib/words';
import type { FileChange } from '../../../src-main/platform/folders/shared/views';
import { matchAllWords } from '../../lib/lists';
import { useCommands } from '../../state/commands';
import { SegmentedControl } from '../../ui/Button';
import { SearchBox } from '../../ui/fields';
import { ChangeIcon } from '../../ui/files/ChangeIcon';
import { FileTree } from '../../ui/files/FileTree';
import { CertaintyIcon } from '../replay/certainty';

/** A file of the workspace, or one that only a neighbouring cut has. */
type TreeEntry = TreeFile | { path: string; certainty?: undefined };

export interface NeighbourChanges {
  sincePrevious: FileChange[];
  next: FileChange[];
}

interface WorkspaceTreeProps {
  files: readonly TreeFile[];
  leftOut: readonly string[];
  /** Given in the workbench, where the cut has neighbours. */
  changes?: NeighbourChanges;
  selected: string | undefined;
  onSelect: (path: string) => void;
}

const SCOPES = [
  { value: 'all', label: 'All' },
  {
    value: 'doubtful',
    label: 'Doubtful',
    hint: 'Files that some evidence speaks against or that are lost, and that you have not supplied or dropped',
  },
  {
    value: 'changed',
    label: 'Changed',
    hint: 'Files that changed since the previous request, or that the agent changed next',
  },
] as const;

const isDoubtfulRow = (row: TreeEntry): boolean => row.certainty !== undefined && isDoubtful(row);

export const WorkspaceTree = memo(function WorkspaceTree({
  files,
  leftOut,
  changes,
  selected,
  onSelect,
}: WorkspaceTreeProps): ReactNode {
  const [scope, setScope] = useState<(typeof SCOPES)[number]['value']>('all');
  const next = useMemo(() => new Map(changes?.next.map(({ path, change }) => [path, change])), [changes]);
  const inScope = useMemo((): readonly TreeEntry[] => {
    if (scope !== 'changed') return scope === 'all' ? files : files.filter(isDoubtful);
    const paths = new Set([...next.keys(), ...(changes?.sincePrevious.map(({ path }) => path) ?? [])]);
    const present = files.filter(({ path }) => paths.delete(path));
    return [...present, ...[...paths].map((path) => ({ path }))];
  }, [files, scope, changes, next]);
  const [filter, setFilter] = useState('');
  const shown = useMemo(() => {
    const isMatch = matchAllWords(filter);
    return filter.trim() ? inScope.filter(({ path }) => isMatch(path)) : inScope;
  }, [inScope, filter]);
  const filtered = scope !== 'all' || filter.trim() !== '';
  const hidden = filtered ? files.length - shown.filter(({ certainty }) => certainty).length : 0;

  const search = useRef<HTMLInputElement>(null);
  useCommands([
    { title: 'Find a file', keys: '/', run: () => search.current?.select() },
    {
      title: 'Show only doubtful files, or all again',
      keys: 'd',
      run: () => setScope(scope === 'doubtful' ? 'all' : 'doubtful'),
    },
  ]);

  function note(row: TreeEntry): ReactNode {
    const change = next.get(row.path);
    const writtenIn = row.certainty && row.writtenIn;
    return (
      <>
        {writtenIn !== undefined && (
          <span className="tree-note" title={`The agent wrote it in request ${writtenIn}`}>
            <Pencil /> {writtenIn}
          </span>
        )}
        {change && <ChangeIcon change={change} when="by the agent next" />}
      </>
    );
  }

  return (
    <>
      <div className="tree-tools stack">
        <SearchBox
          ref={search}
          label="Find a file"
          keys="/"
          value={filter}
          onChange={setFilter}
          onKeyDown={({ key, currentTarget }) => {
            if (key !== 'Enter' || !shown[0]) return;
            onSelect(shown[0].path);
            currentTarget.blur();
          }}
        />
        <SegmentedControl
          label="Files to show"
          value={scope}
          options={SCOPES.slice(0, changes ? 3 : 2)}
          onChange={setScope}
        />
      </div>
      {shown.length === 0 && (
        <p className="faint padded">{filtered ? 'No file matches.' : 'Replay knows of no file here.'}</p>
      )}
      <FileTree
        label="Workspace files"
        files={shown}
        allOpen={filtered}
        isDoubtful={isDoubtfulRow}
        icon={(row) =>
          row.certainty ? <CertaintyIcon file={row} /> : <span className="tree-absent" title="Not there at the cut" />
        }
        {...{ selected, onSelect, note }}
      />
      <footer className="tree-footer faint">
        <p>
          {count(files.length, 'file')}
          {hidden > 0 && `, ${hidden.toLocaleString('en')} filtered out`}
        </p>
        {leftOut.length > 0 && (
          <p
            className="truncate"
            title={`Dependency and cache folders are listed, not stored: ${listSome(leftOut, 40)}`}
          >
            Left out: {listSome(leftOut, 3)}
          </p>
        )}
      </footer>
    </>
  );
});
