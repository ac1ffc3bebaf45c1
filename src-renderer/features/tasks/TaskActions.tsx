import { useMutation } from '@tanstack/react-query';
import { ChevronDown, FolderInput, FolderOutput, History, Play, Scissors, Tag, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeMoment } from '../../lib/time';
import { api } from '../../rpc/client';
import { saveNow, useSaves } from '../../rpc/saves';
import { useCommands } from '../../state/commands';
import { removeAndLeave } from '../../state/removal';
import { links, navigate, setParams } from '../../state/route';
import { ActionButton, Button } from '../../ui/Button';
import { ActionDialog, PathDialog } from '../../ui/dialogs';
import { Notices } from '../../ui/Notices';
import { Dialog, Menu, MoreMenu } from '../../ui/overlays';
import type { OpenTask } from './useTask';

function SaveState(): ReactNode {
  const failed = useSaves(({ failure }) => !!failure);
  const state = useSaves(({ unsaved }) => (unsaved.size > 0 ? 'Saving…' : 'Saved'));
  return (
    <span className={failed ? 'problem' : 'faint'} role="status" aria-label="Save state">
      {failed ? 'Not saved' : state}
    </span>
  );
}

function Versions({ task: { id, version, versions, pinned } }: { task: OpenTask }): ReactNode {
  const seal = useMutation({ mutationFn: () => saveNow().then(() => api.tasks.seal({ id })) });
  const sealing = {
    title: 'Make the draft a version',
    icon: Tag,
    disabled: version !== undefined,
    run: () => seal.mutate(),
  };
  // The shortcut stays enabled, or the browser would offer to save the page.
  useCommands([{ ...sealing, keys: 'Mod+s', disabled: pinned !== undefined }]);
  const earlier = versions.toReversed().map(({ version: n, created }) => ({
    title: `Version ${n} · ${describeMoment(created)}`,
    icon: History,
    disabled: n === pinned,
    run: () => setParams({ version: n }),
  }));
  return (
    <>
      <Menu items={[sealing, ...earlier]}>
        <Button variant="quiet" busy={seal.isPending}>
          {version === undefined ? `Edited since version ${versions.length}` : `Version ${version}`} <ChevronDown />
        </Button>
      </Menu>
      {seal.error && (
        <Dialog
          title="No version was made"
          description="The draft stays as it is."
          error={seal.error}
          onClose={seal.reset}
        />
      )}
    </>
  );
}

export function TaskActions({ task }: { task: OpenTask }): ReactNode {
  const { id, pinned, warnings, hasSession, provenance } = task;
  const [opened, setOpened] = useState<'save' | 'read' | 'remove'>();
  const onClose = (): void => setOpened(undefined);
  const saving = { title: 'Save the task folder…', keys: 'w', run: () => setOpened('save') };
  const items = [
    {
      title: 'Open its cut in the workbench',
      icon: Scissors,
      disabled: !hasSession,
      run: () => navigate(links.session(provenance.session?.id ?? '', { at: task.cutAt })),
    },
    { title: 'Read an edited task folder back…', icon: FolderInput, run: () => setOpened('read') },
    { title: 'Remove this task…', icon: Trash2, run: () => setOpened('remove') },
  ];
  useCommands([saving, ...items]);

  return (
    <>
      {pinned === undefined && <SaveState />}
      <Notices about="this task’s workspace" notices={warnings} />
      <Versions task={task} />
      <MoreMenu items={items} />
      <ActionButton {...saving} title="Save folder…" icon={FolderOutput} />
      <Button variant="primary" icon={Play} keys="g" onClick={() => setParams({ tab: 'grade' })}>
        Grade…
      </Button>

      {opened === 'save' && (
        <PathDialog
          title="Save the task folder"
          description="A self-contained copy that you can edit by hand or pass on. Its private/ folder holds the answers."
          field={{ label: 'New or empty folder', kind: 'new-folder' }}
          verb="Save"
          onClose={onClose}
          work={async (out, call) => {
            await saveNow();
            const saved = await api.tasks.saveFolder({ id, version: pinned, out }, call);
            return { summary: `Version ${saved.version} is saved in ${saved.folder}.`, warnings: saved.warnings };
          }}
        />
      )}
      {opened === 'read' && (
        <PathDialog
          title="Read a task folder back"
          description="It replaces the draft, and becomes this task’s next version. Edits that are in no version are lost."
          field={{ label: 'Task folder', kind: 'folder' }}
          verb="Replace the draft"
          onClose={onClose}
          work={async (folder, call) => {
            await saveNow();
            const { version } = await api.tasks.importFolder({ folder, into: id }, call);
            return { summary: `The folder is now version ${version}.`, warnings: [] };
          }}
        />
      )}
      {opened === 'remove' && (
        <ActionDialog
          title="Remove this task?"
          description="It goes to the trash, with its versions, results, rollouts and studies, and leaves its suites, whose scores change. Task folders that you saved stay."
          verb="Remove"
          onClose={onClose}
          work={async () => {
            await saveNow();
            await removeAndLeave(() => api.tasks.remove({ id }), links.tasks());
          }}
        />
      )}
    </>
  );
}
