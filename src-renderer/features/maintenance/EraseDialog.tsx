import type { ReactNode } from 'react';
import { count, oneLine } from '../../../src-main/lib/words';
import { describeDependents, describeErasure, type TrashEntry } from '../../../src-main/platform/library/shared/trash';
import { api, type CallOptions } from '../../rpc/client';
import { forgetRemoved } from '../../state/removal';
import { type DialogReport, ReportingDialog } from '../../ui/dialogs';

export function EraseDialog({ entries, onClose }: { entries: TrashEntry[]; onClose: () => void }): ReactNode {
  async function erase(call: CallOptions): Promise<DialogReport> {
    const done = await api.trash.empty({ items: entries.map(({ entry }) => entry) }, call);
    forgetRemoved(done.erased);
    return {
      title: 'Erased',
      summary: describeErasure(done),
      warnings: done.stays.map((line) => `Not erased: ${line}`),
    };
  }
  const what = entries.length === 1 ? `“${oneLine(entries[0]?.title ?? '', 50)}”` : count(entries.length, 'item');
  const answers = entries.flatMap((entry) => [entry, ...entry.along]).some(({ kind }) => kind === 'session')
    ? ' Cached model answers go too, since any may quote a session.'
    : '';
  return (
    <ReportingDialog
      title={`Erase ${what} for good?`}
      description={`It is erased from every file of the library${describeDependents(...entries)}. This cannot be undone.${answers}`}
      verb="Erase"
      work={erase}
      onClose={onClose}
    />
  );
}
