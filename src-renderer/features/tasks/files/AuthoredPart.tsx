// The parts of a task that its author fills: attachments and check scripts.
import { useMutation } from '@tanstack/react-query';
import { File, Paperclip, Plus, SquareTerminal, Trash2, Undo2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { api } from '../../../rpc/client';
import { saveNow, useSaves } from '../../../rpc/saves';
import { Button, IconButton } from '../../../ui/Button';
import { Code } from '../../../ui/code';
import { ActionDialog } from '../../../ui/dialogs';
import { Callout, Empty, ErrorNote, Loaded } from '../../../ui/feedback';
import { FileBar } from '../../../ui/files/FileBar';
import { FileBrowser } from '../../../ui/files/FileBrowser';
import { FileContent } from '../../../ui/files/FileContent';
import { FileTree } from '../../../ui/files/FileTree';
import { SupplyDialog } from '../../workspaces/SupplyDialog';
import { taskFileSaves } from '../autosave';
import { type PartProps, useTaskFile } from './useTaskFile';

const WORDS = {
  attachments: {
    icon: Paperclip,
    none: 'No attachments',
    add: 'Add an attachment',
    about: 'Images and outside files that the request relies on. The agent gets them with its instruction.',
  },
  checks: {
    icon: SquareTerminal,
    none: 'No check scripts',
    add: 'Add a check script',
    about: 'Scripts and data for command checks, which find them in $CUTPOINT_CHECKS.',
  },
};

type AuthoredPartProps = PartProps & { part: keyof typeof WORDS };

type Removed = Parameters<typeof api.tasks.restoreFile>[0];

export function AuthoredPart({ path: asked, ...props }: AuthoredPartProps): ReactNode {
  const { task, part, onSelect } = props;
  const { icon, none, add, about } = WORDS[part];
  const names = task[part];
  const files = useMemo(() => names.map((name) => ({ path: name })), [names]);
  const path = asked ?? names[0];
  const [adding, setAdding] = useState(false);
  const [removed, setRemoved] = useState<Removed>();
  const addButton = task.pinned === undefined && (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {add}
    </Button>
  );
  const tree = (
    <>
      <div className="tree-tools stack">{addButton}</div>
      <FileTree label={part} files={files} selected={path} onSelect={onSelect} icon={() => <File />} />
    </>
  );

  return (
    <>
      {removed?.part === part && !names.includes(removed.path) && <UndoOffer key={removed.path} removed={removed} />}
      {path === undefined ? (
        <Empty icon={icon} title={none} actions={addButton}>
          {about}
        </Empty>
      ) : (
        <FileBrowser tree={tree}>
          <OpenFile key={path} {...props} path={path} onRemoved={setRemoved} />
        </FileBrowser>
      )}
      {adding && (
        <SupplyDialog
          title={add}
          description={about}
          taken={names}
          subject={[task.id, part]}
          supply={(input, base) =>
            api.tasks.setFile({ id: task.id, part, base, ...input }).then(() => onSelect(input.path))
          }
          onClose={() => setAdding(false)}
        />
      )}
    </>
  );
}

function UndoOffer({ removed }: { removed: Removed }): ReactNode {
  const { mutate, error, isPending } = useMutation({ mutationFn: () => api.tasks.restoreFile(removed) });
  return (
    <div className="banners">
      <Callout button={{ title: 'Undo', icon: Undo2, busy: isPending, run: mutate }}>Removed {removed.path}</Callout>
      <ErrorNote error={error} />
    </div>
  );
}

function OpenFile(props: AuthoredPartProps & { path: string; onRemoved: (removed?: Removed) => void }): ReactNode {
  const { task, part, path, onSelect, onRemoved } = props;
  const query = useTaskFile(task, part, path);
  const [removing, setRemoving] = useState(false);
  const target = { id: task.id, part, path };
  const typed = useSaves(taskFileSaves.selectUnsaved(target));
  const editable = task.pinned === undefined;

  return (
    <>
      <FileBar path={path}>
        {editable && <IconButton label="Remove this file" icon={Trash2} onClick={() => setRemoving(true)} />}
      </FileBar>
      <Loaded query={query}>
        {({ view }) =>
          view.form === 'text' && editable && part === 'checks' ? (
            <Code
              path={path}
              text={typed ?? view.text}
              onChange={(text) => taskFileSaves.edit(target, view.text, () => text)}
            />
          ) : (
            <FileContent path={path} view={view} />
          )
        }
      </Loaded>
      {removing && (
        <ActionDialog
          title={`Remove ${path}?`}
          description="The draft loses the file. Earlier versions keep it."
          verb="Remove"
          onClose={() => setRemoving(false)}
          work={async () => {
            await saveNow();
            onRemoved(await api.tasks.setFile({ ...target, choose: { choice: 'drop' } }));
            onSelect(undefined);
          }}
        />
      )}
    </>
  );
}
