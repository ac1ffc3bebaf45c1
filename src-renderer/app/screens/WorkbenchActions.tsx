import { FilePlus, FolderCog, FolderOutput, Microscope, RotateCw, Scissors, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { TreeFile } from '../../../src-main/features/replay/shared/file-tree';
import { describeCertainties } from '../../../src-main/features/replay/shared/workspace';
import { AuditDialog } from '../../features/audits/AuditDialog';
import { CutDialog } from '../../features/cutting/CutDialog';
import type { SessionDetail } from '../../features/sessions/queries';
import type { CutRef } from '../../features/workspaces/queries';
import { RerunDialog } from '../../features/workspaces/RerunDialog';
import { SupplyDialog } from '../../features/workspaces/SupplyDialog';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { removeAndLeave } from '../../state/removal';
import { links } from '../../state/route';
import { ActionButton } from '../../ui/Button';
import { ActionDialog, PathDialog } from '../../ui/dialogs';
import { MoreMenu } from '../../ui/overlays';

interface WorkbenchActionsProps {
  session: SessionDetail;
  cut: CutRef;
  files: TreeFile[];
  onOpenFile: (path: string) => void;
}

export function WorkbenchActions({ session, cut: latest, files, onOpenFile }: WorkbenchActionsProps): ReactNode {
  // A dialog keeps the cut that it was opened for, though a live log may move the last request on.
  const [opened, setOpened] = useState<{ name: string; cut: CutRef }>();
  const open = (name: string) => () => setOpened({ name, cut: latest });
  const onClose = (): void => setOpened(undefined);
  const cut = opened?.cut ?? latest;

  const items = [
    { title: 'Write the workspace to a folder…', icon: FolderOutput, keys: 'w', run: open('write') },
    { title: 'Rerun the logged commands…', icon: RotateCw, run: open('rerun') },
    { title: 'Audit this session…', icon: Microscope, run: open('audit') },
    { title: 'Supply a missing file…', icon: FilePlus, run: open('supply') },
    { title: 'Set the project folder…', icon: FolderCog, run: open('project') },
    { title: 'Remove this session…', icon: Trash2, run: open('remove') },
  ];
  const cutTask = { title: 'Cut a task here…', icon: Scissors, keys: 'c', run: open('cut') };
  useCommands([cutTask, ...items]);

  return (
    <>
      <MoreMenu items={items} />
      <ActionButton {...cutTask} title="Cut task" variant="primary" />

      {opened?.name === 'cut' && <CutDialog cut={cut} onOpenFile={onOpenFile} onClose={onClose} />}
      {opened?.name === 'audit' && <AuditDialog target={session.id} onClose={onClose} />}
      {opened?.name === 'rerun' && <RerunDialog cut={cut} onClose={onClose} />}
      {opened?.name === 'write' && (
        <PathDialog
          title="Write the workspace"
          description={`The project as it stood before request ${cut.at}. Unknown and dropped files are left out.`}
          field={{ label: 'New or empty folder', kind: 'new-folder' }}
          verb="Write"
          onClose={onClose}
          work={async (out, call) => {
            const written = await api.workspace.write({ ...cut, out }, call);
            return {
              summary: `Written to ${written.out}: ${describeCertainties(written.files)}.`,
              warnings: written.warnings,
            };
          }}
        />
      )}
      {opened?.name === 'supply' && (
        <SupplyDialog
          title="Supply a missing file"
          description={`For a file that was there before request ${cut.at}, but left no trace.`}
          taken={files.map(({ path }) => path)}
          subject={[cut.session, cut.at]}
          supply={(input, baseText) =>
            api.workspace.decide({ ...cut, ...input, baseText }).then(() => onOpenFile(input.path))
          }
          onClose={onClose}
        />
      )}
      {opened?.name === 'project' && (
        <PathDialog
          title="Set the project folder"
          description={`${session.project ? `Replay uses a copy of ${session.project}.` : 'Replay has only the log to go on.'} Say where the project lies today. It is only read.`}
          field={{ label: 'Project folder', kind: 'folder' }}
          verb="Use this folder"
          onClose={onClose}
          work={async (project, call) => ({
            summary: `Replay now uses a copy of ${project}.`,
            warnings: await api.sessions.setProject({ id: session.id, project }, call),
          })}
        />
      )}
      {opened?.name === 'remove' && (
        <ActionDialog
          title="Remove this session?"
          description="It goes to the trash, where its text stays until you erase it. The agent’s own log and the tasks cut from it stay."
          verb="Remove"
          work={() => removeAndLeave(() => api.sessions.remove({ id: session.id }), links.sessions())}
          onClose={onClose}
        />
      )}
    </>
  );
}
