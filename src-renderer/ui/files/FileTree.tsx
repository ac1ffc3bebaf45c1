import { ChevronDown, ChevronRight } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useMemo, useState } from 'react';
import { count } from '../../../src-main/lib/words';
import { useReveal, VirtualList } from '../VirtualList';
import { buildTree, listVisibleRows, type TreeRow } from './tree-rows';

/** A folder with more files than this starts closed. */
const MAX_OPEN_FILES = 24;

interface FileTreeProps<File> {
  label: string;
  files: readonly File[];
  selected: string | undefined;
  onSelect: (path: string) => void;
  /** Opens every folder, as the result of a filter needs. */
  allOpen?: boolean;
  /** A closed folder shows a count of these. Must keep its identity between renders. */
  isDoubtful?: (file: File) => boolean;
  icon: (file: File) => ReactNode;
  note?: (file: File) => ReactNode;
}

const getKey = (row: { kind: string; path: string }): string => `${row.kind}:${row.path}`;

export function FileTree<File extends { path: string }>(props: FileTreeProps<File>): ReactNode {
  const { label, files, selected, onSelect, allOpen, isDoubtful, icon, note } = props;
  const id = useId();
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [folderInFocus, setFolderInFocus] = useState<string>();
  const [lastSelected, setLastSelected] = useState(selected);
  if (selected !== lastSelected) {
    // A file that was selected from elsewhere must not stay hidden in a folder that the user closed.
    setLastSelected(selected);
    setFolderInFocus(undefined);
    setToggled(new Map([...toggled].filter(([path, open]) => open || !selected?.startsWith(`${path}/`))));
  }

  const tree = useMemo(() => buildTree(files, isDoubtful), [files, isDoubtful]);
  const rows = useMemo(
    () =>
      listVisibleRows(
        tree,
        ({ path, total }) =>
          toggled.get(path) ?? (allOpen || total <= MAX_OPEN_FILES || !!selected?.startsWith(`${path}/`)),
      ),
    [tree, toggled, allOpen, selected],
  );
  const index = rows.findIndex(({ path }) => path === (folderInFocus ?? selected));
  const reveal = useReveal(index);

  function moveTo(row: TreeRow<File> | undefined): void {
    if (!row) return;
    setFolderInFocus(row.kind === 'folder' ? row.path : undefined);
    if (row.kind === 'file') onSelect(row.path);
  }
  const setOpen = (path: string, open: boolean): void => setToggled(new Map(toggled).set(path, open));

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[index];
    if (event.key === 'ArrowDown') moveTo(rows[index + 1]);
    else if (event.key === 'ArrowUp') moveTo(rows[index - 1]);
    // On a file, left and right stay free to step the cut.
    else if (row?.kind !== 'folder') return;
    else if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') setOpen(row.path, event.key === 'ArrowRight');
    else if (event.key === 'Enter' || event.key === ' ') setOpen(row.path, !row.open);
    else return;
    event.preventDefault();
  }

  return (
    <VirtualList
      className="file-tree"
      role="tree"
      aria-label={label}
      aria-activedescendant={index >= 0 ? `${id}-${index}` : undefined}
      tabIndex={0}
      rowHeight={24}
      {...{ rows, getKey, reveal, onKeyDown }}
    >
      {(row, at) => (
        <div
          id={`${id}-${at}`}
          className="tree-row row"
          role="treeitem"
          title={row.path}
          aria-level={row.depth + 1}
          aria-expanded={row.kind === 'folder' ? row.open : undefined}
          aria-selected={row.kind === 'file' && row.path === selected}
          data-active={at === index || undefined}
          style={{ paddingLeft: 8 + row.depth * 12 }}
          onClick={() => {
            moveTo(row);
            if (row.kind === 'folder') setOpen(row.path, !row.open);
          }}
        >
          {row.kind === 'file' && icon(row.file)}
          {row.kind === 'folder' && (row.open ? <ChevronDown /> : <ChevronRight />)}
          <span className="grow truncate">{row.name}</span>
          {row.kind === 'file' && note?.(row.file)}
          {row.kind === 'folder' && !row.open && (
            <span className="tree-note" title={`${count(row.total, 'file')}, ${row.flagged} doubtful`}>
              {row.flagged > 0 && <b>{row.flagged.toLocaleString('en')} / </b>}
              {row.total.toLocaleString('en')}
            </span>
          )}
        </div>
      )}
    </VirtualList>
  );
}
