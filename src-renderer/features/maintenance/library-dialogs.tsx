import { type ReactNode, useState } from 'react';
import { describeRestored, describeVerified } from '../../../src-main/features/maintenance/shared/reports';
import { count, formatBytes } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { saveNow } from '../../rpc/saves';
import { ReportingDialog } from '../../ui/dialogs';
import { TextField } from '../../ui/fields';
import { PathField } from '../../ui/PathField';
import { useForm } from '../../ui/useForm';

interface CloseProps {
  onClose: () => void;
}

export function BackupDialog({ onClose }: CloseProps): ReactNode {
  const [folder, setFolder] = useState('');
  const [name, setName] = useState(() => `cutpoint-${new Date().toISOString().slice(0, 10)}.tar.gz`);
  return (
    <ReportingDialog
      title="Back up the library"
      description="One file with whole logs, project files and the trash, and any secrets that are in them. Other work may go on."
      verb="Back up"
      disabled={!folder.trim() || !name.trim()}
      work={async (call) => {
        await saveNow();
        const { out, bytes, warnings } = await api.library.backup({ out: `${folder.trim()}/${name.trim()}` }, call);
        return { summary: `The backup is ${out} (${formatBytes(bytes)}).`, warnings };
      }}
      onClose={onClose}
    >
      <PathField label="Folder" kind="folder" value={folder} onChange={setFolder} />
      <TextField label="File name" value={name} onChange={setName} />
    </ReportingDialog>
  );
}

export function RestoreDialog({ onClose }: CloseProps): ReactNode {
  const [{ file, folder }, bind] = useForm({ file: '', folder: '' });
  const into = folder.trim() || undefined;
  return (
    <ReportingDialog
      title="Restore a backup"
      description="Only a new or empty library is filled, so nothing is written over."
      verb="Restore"
      disabled={!file.trim()}
      work={async (call) => {
        const restored = await api.library.restore({ file: file.trim(), into }, call);
        const opening = into ? ' To open it, start Cutpoint with CUTPOINT_LIBRARY set to that folder.' : '';
        return { summary: describeRestored(restored) + opening, warnings: [] };
      }}
      onClose={onClose}
    >
      <PathField label="Backup" kind="file" {...bind('file')} />
      <PathField label="New folder" hint="Leave it blank to fill this library." kind="new-folder" {...bind('folder')} />
    </ReportingDialog>
  );
}

export function VerifyDialog({ onClose }: CloseProps): ReactNode {
  return (
    <ReportingDialog
      title="Verify the library"
      description="Reads the database, the stored files, the logs and the histories, and changes nothing."
      verb="Verify"
      work={async (call) => {
        const found = await api.library.verify(undefined, call);
        return { summary: describeVerified(found), warnings: found.problems };
      }}
      onClose={onClose}
    />
  );
}

export function ReclaimDialog({ onClose }: CloseProps): ReactNode {
  return (
    <ReportingDialog
      title="Reclaim space"
      description="Removes the files that nothing needs, and shrinks the database. The trash stays."
      verb="Reclaim"
      work={async (call) => {
        const { freed, inTrash } = await api.library.reclaim(undefined, call);
        const warnings = inTrash > 0 ? [`The trash still holds ${count(inTrash, 'item')}.`] : [];
        return { summary: `Freed ${formatBytes(freed)}.`, warnings };
      }}
      onClose={onClose}
    />
  );
}
