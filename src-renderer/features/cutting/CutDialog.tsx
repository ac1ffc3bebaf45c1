import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo, useState } from 'react';
import { type TreeFile, unpackTree } from '../../../src-main/features/replay/shared/file-tree';
import {
  describeCertainties,
  describeCommit,
  isDoubtful,
  needsDecision,
} from '../../../src-main/features/replay/shared/workspace';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { links, navigate } from '../../state/route';
import { ActionDialog, Warnings } from '../../ui/dialogs';
import { Badge, Callout, Loaded, type Tone } from '../../ui/feedback';
import { TextField } from '../../ui/fields';
import { VirtualList } from '../../ui/VirtualList';
import { useSuggestedName } from '../authoring/suggestions/useSuggestions';
import { CertaintyIcon } from '../replay/certainty';
import { type CutRef, workspaceQueries } from '../workspaces/queries';

const ROW_HEIGHT = 24;
const getKey = (file: TreeFile): string => file.path;

/** Lower comes first: what stops the cut, what will be missing, then what some evidence speaks against. */
function getPriority(file: TreeFile): number {
  if (file.blocks) return 0;
  return needsDecision(file) ? 1 : 2;
}
const REMARKS: [Tone, string][] = [
  ['bad', 'stops the cut'],
  ['bad', 'will be left out'],
  ['warn', 'doubtful'],
];

interface CutDialogProps {
  cut: CutRef;
  onOpenFile: (path: string) => void;
  onClose: () => void;
}

export function CutDialog({ cut, onOpenFile, onClose }: CutDialogProps): ReactNode {
  const naming = useSuggestedName(cut.session, cut.at);
  const [title, setTitle] = useState(naming?.title ?? '');
  const tree = useQuery(workspaceQueries.tree(cut));
  const files = useMemo(() => unpackTree(tree.data?.files ?? ''), [tree.data]);
  const doubtful = useMemo(() => files.filter(isDoubtful).sort((a, b) => getPriority(a) - getPriority(b)), [files]);
  const unknown = files.filter(needsDecision).length;
  const base = tree.data?.baseChoice;
  const refused = tree.data?.soundness.refused;

  function fileRow(file: TreeFile): ReactNode {
    const [tone, remark] = REMARKS[getPriority(file)] ?? [];
    const review = (): void => {
      onOpenFile(file.path);
      onClose();
    };
    return (
      <button type="button" className="tree-row row" onClick={review}>
        <CertaintyIcon file={file} />
        <span className="grow truncate">{file.path}</span>
        {remark && <Badge tone={tone}>{remark}</Badge>}
      </button>
    );
  }

  return (
    <ActionDialog
      title={`Cut a task at request ${cut.at}`}
      description={
        tree.data
          ? `Its workspace: ${describeCertainties(files)}${base ? `, on commit ${describeCommit(base)}` : ''}.`
          : 'Replaying the workspace…'
      }
      verb="Cut task"
      disabled={!tree.data || refused}
      work={(call) => api.tasks.cut({ ...cut, title: title.trim() || undefined, stages: naming?.stages }, call)}
      onDone={({ id }) => navigate(links.task(id))}
      onClose={onClose}
    >
      <TextField label="Title" placeholder="By default, the start of the request" value={title} onChange={setTitle} />
      <Loaded query={tree}>
        {({ warnings }) => (
          <>
            {refused && (
              <Callout tone="bad">
                No task can be cut here yet. Open each file that stops the cut to see why, and supply or drop it.
              </Callout>
            )}
            {unknown > 0 && (
              <Callout tone="warn">Replay cannot recover {count(unknown, 'file')}. Supply what the task needs.</Callout>
            )}
            <Warnings warnings={warnings} />
            {doubtful.length > 0 && (
              <section className="stack" aria-label="Files to review">
                <h3>{count(doubtful.length, 'file')} to review</h3>
                <div className="review card" style={{ height: Math.min(doubtful.length, 8) * ROW_HEIGHT + 2 }}>
                  <VirtualList rows={doubtful} getKey={getKey} rowHeight={ROW_HEIGHT}>
                    {fileRow}
                  </VirtualList>
                </div>
              </section>
            )}
          </>
        )}
      </Loaded>
    </ActionDialog>
  );
}
