import type { ReactNode } from 'react';
import { describeAlong, describeErasure, type Trashed } from '../../../src-main/model/upkeep';
import { count, oneLine } from '../../../src-main/model/words';
import { api } from '../../rpc/client';
import { forgetRemoved } from '../../state/removal';
import { useWork } from '../../rpc/useWork';
import { ReportDialog } from '../../ui/dialogs';
import { Dialog } from '../../ui/overlays';

export function EraseDialog({ entries, onClose }: { entries: Trashed[]; onClose: () => void }): ReactNode {
  const { mutate, data, error, isPending } = useWork(
    (call) => api.trash.empty({ items: entries.map(({ entry }) => entry) }, call),
    ({ erased }) => forgetRemoved(erased),
  );
  if (data) {
    const report = { summary: describeErasure(data), warnings: data.stays.map((line) => `Not erased: ${line}`) };
    return <ReportDialog title="Erased" {...{ report, onClose }} />;
  }
  const what = entries.length === 1 ? `“${oneLine(entries[0]?.title ?? '', 50)}”` : count(entries.length, 'item');
  const answers = entries.flatMap((one) => [one, ...one.along]).some(({ kind }) => kind === 'session')
    ? ' Cached model answers go too, since any may quote a session.'
    : '';
  return (
    <Dialog
      title={`Erase ${what} for good?`}
      description={`It leaves every file of the library${describeAlong(...entries)}. This cannot be undone.${answers}`}
      submit={{ label: 'Erase', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    />
  );
}
