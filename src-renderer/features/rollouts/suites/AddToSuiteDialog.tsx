import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count } from '../../../../src-main/lib/words';
import { api, type CallOptions } from '../../../rpc/client';
import { saveNow } from '../../../rpc/saves';
import { links, navigate } from '../../../state/route';
import { ActionDialog } from '../../../ui/dialogs';
import { ErrorNote } from '../../../ui/feedback';
import { SelectField, TextField } from '../../../ui/fields';
import { useForm } from '../../../ui/useForm';
import type { BatchProps } from '../../tasks/list/batch-dialogs';
import { suiteQueries } from '../queries';
import { PINNING } from './edit-dialogs';

export function AddToSuiteDialog({ tasks, onClose }: BatchProps): ReactNode {
  const suites = useQuery(suiteQueries.list());
  const [{ suite, name }, bind] = useForm({ suite: '', name: '' });
  const add = tasks.map(({ id }) => ({ task: id }));
  async function work(call: CallOptions): Promise<{ id: string }> {
    await saveNow();
    return suite ? api.suites.edit({ suite, add }, call) : api.suites.create({ name, tasks: add }, call);
  }
  return (
    <ActionDialog
      title={`Add ${count(tasks.length, 'task')} to a suite`}
      description={PINNING}
      verb="Add"
      disabled={!suite && !name.trim()}
      onDone={({ id }) => navigate(links.suite(id))}
      {...{ work, onClose }}
    >
      <SelectField
        label="Suite"
        options={['', ...(suites.data?.map((known) => known.name) ?? [])]}
        nameOf={(known) => known || 'A new suite'}
        {...bind('suite')}
      />
      {!suite && <TextField label="Name" autoFocus {...bind('name')} />}
      <ErrorNote error={suites.error} />
    </ActionDialog>
  );
}
