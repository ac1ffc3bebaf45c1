import type { ReactNode } from 'react';
import type { ProjectDefaults } from '../../../../src-main/features/environments/shared/recipe';
import { splitWords } from '../../../lib/lists';
import { api, type CallOptions } from '../../../rpc/client';
import { Choice } from '../../../ui/Choice';
import { ActionDialog } from '../../../ui/dialogs';
import { TextField } from '../../../ui/fields';
import { useForm } from '../../../ui/useForm';

interface DefaultsDialogProps {
  project: string;
  name: string;
  saved: ProjectDefaults;
  onSaved: () => void;
  onClose: () => void;
}

export function DefaultsDialog({ project, name, saved, onSaved, onClose }: DefaultsDialogProps): ReactNode {
  const [form, bind] = useForm({
    needsNone: saved.setup === '',
    setup: saved.setup ?? '',
    hosts: saved.hosts?.join(' ') ?? '',
    test: saved.test ?? '',
  });
  async function save(call: CallOptions): Promise<void> {
    const hosts = form.needsNone ? [] : splitWords(form.hosts);
    const defaults = {
      setup: form.needsNone ? '' : form.setup.trim() || undefined,
      hosts: hosts.length > 0 ? hosts : undefined,
      test: form.test.trim() || undefined,
    };
    await api.environments.setDefaults({ project, clear: true, ...defaults, base: saved }, call);
    if (hosts.length > 0) await api.environments.allowHosts({ hosts }, call);
    onSaved();
  }
  return (
    <ActionDialog
      title={`Defaults of ${name}`}
      description="They are saved, and hold for every task that is mined from this project. An empty field is inferred."
      verb="Save"
      work={save}
      onClose={onClose}
    >
      <TextField
        label="Test command"
        placeholder="Inferred"
        hint="The test files replace {files}, or else are added at its end."
        mono
        lines={1}
        {...bind('test')}
      />
      <Choice label="It needs no set-up" checked={form.needsNone} onChange={bind('needsNone').onChange} />
      {!form.needsNone && (
        <>
          <TextField label="Set-up command" placeholder="Inferred" mono lines={1} {...bind('setup')} />
          <TextField
            label="Further hosts that it needs"
            placeholder="Names, with spaces between"
            hint="Saving allows them for every task in the library."
            mono
            {...bind('hosts')}
          />
        </>
      )}
    </ActionDialog>
  );
}
