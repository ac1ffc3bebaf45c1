// Browses the files of a task's workspace, which the agent starts from.
import { FileText, ListPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { TreeFile } from '../../../../src-main/features/replay/shared/file-tree';
import { api } from '../../../rpc/client';
import { useCommands } from '../../../state/commands';
import { useParam } from '../../../state/route';
import { ActionButton, Button } from '../../../ui/Button';
import { ActionDialog } from '../../../ui/dialogs';
import { Empty, Loaded } from '../../../ui/feedback';
import { FileBar, SourceToggle } from '../../../ui/files/FileBar';
import { FileBrowser } from '../../../ui/files/FileBrowser';
import { FileContent, hasPreview } from '../../../ui/files/FileContent';
import { FileEvidence } from '../../replay/FileEvidence';
import { SupplyDialog } from '../../workspaces/SupplyDialog';
import { WorkspaceTree } from '../../workspaces/WorkspaceTree';
import { itemFromFile, itemFromSelection, type NewItem } from '../new-items';
import { type PartProps, useTaskFile } from './useTaskFile';

interface WorkspacePartProps extends PartProps {
  files: TreeFile[];
  onAddItem?: (item: NewItem) => void;
  onJump?: (request: number) => void;
}

export function WorkspacePart({ path, ...props }: WorkspacePartProps): ReactNode {
  const { task, files, onSelect } = props;
  return (
    <FileBrowser
      tree={<WorkspaceTree files={files} leftOut={task.provenance.leftOut} selected={path} onSelect={onSelect} />}
    >
      {path === undefined ? (
        <Empty icon={FileText} title="Pick a file">
          A file, or any text that you select in it, becomes a rubric item in one step.
        </Empty>
      ) : (
        <OpenFile {...props} path={path} />
      )}
    </FileBrowser>
  );
}

function OpenFile({ task, path: wanted, onAddItem, onJump }: WorkspacePartProps & { path: string }): ReactNode {
  const [wholeOf, setWholeOf] = useState<string>();
  const [source, setSource] = useState(false);
  const [selection, setSelection] = useState('');
  const [opened, setOpened] = useState<'supply' | 'drop'>();
  const query = useTaskFile(task, 'workspace', wanted, wholeOf === wanted);
  const path = query.data?.asked.path ?? wanted;
  // It comes with its path, so that it means nothing in the next file that is opened.
  const pointed = useParam('line');
  const line = pointed?.endsWith(`:${path}`) ? parseInt(pointed) : undefined;
  const selected = selection.trim() !== '';
  const makeItem = {
    title: selected ? 'Item from selection' : 'Item from file',
    disabled: !onAddItem,
    run: () => onAddItem?.(selected ? itemFromSelection(path, selection) : itemFromFile(path)),
  };
  useCommands([{ ...makeItem, keys: 'Mod+i' }]);
  const target = { id: task.id, part: 'workspace' } as const;
  const onClose = (): void => setOpened(undefined);

  return (
    <>
      <FileBar path={path}>
        {hasPreview(path, query.data?.view) && <SourceToggle on={source} onChange={setSource} />}
        <ActionButton {...makeItem} icon={ListPlus} />
      </FileBar>
      <Loaded query={query}>
        {({ view, file }) => (
          <div className="fill" aria-busy={query.isPlaceholderData}>
            <FileContent
              view={file?.certainty === 'unknown' && !file.decision ? { form: 'unknown' } : view}
              onSelect={setSelection}
              onOpenHuge={() => setWholeOf(path)}
              {...{ path, source, line }}
            />
            {file && (
              <FileEvidence
                file={file}
                onJump={onJump}
                tools={
                  task.pinned === undefined && (
                    <>
                      <Button variant="quiet" disabled={query.isPlaceholderData} onClick={() => setOpened('supply')}>
                        Supply…
                      </Button>
                      <Button variant="quiet" disabled={file.decision === 'dropped'} onClick={() => setOpened('drop')}>
                        Drop…
                      </Button>
                    </>
                  )
                }
              />
            )}
          </div>
        )}
      </Loaded>
      {opened === 'supply' && (
        <SupplyDialog
          title={`Supply ${path}`}
          description="This changes the draft’s workspace, and its provenance records your decision."
          current={query.data?.view}
          subject={[task.id, target.part]}
          supply={(input, base) => api.tasks.setFile({ ...target, ...input, base })}
          {...{ path, onClose }}
        />
      )}
      {opened === 'drop' && (
        <ActionDialog
          title={`Drop ${path}?`}
          description="The draft’s workspace loses the file. Earlier versions keep it."
          verb="Drop"
          work={() => api.tasks.setFile({ ...target, path, choose: { choice: 'drop' } })}
          onClose={onClose}
        />
      )}
    </>
  );
}
