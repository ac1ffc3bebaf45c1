import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { DEFAULT_MINUTES, PRESETS, type Setup } from '../../../src-main/features/agents/shared/setup';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Choice } from '../../ui/Choice';
import { Callout, withCode } from '../../ui/feedback';
import { SelectField, TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { type FieldProps, useForm } from '../../ui/useForm';
import { setupQueries } from './queries';
import { parseSetupForm, type SetupForm, toSetupForm } from './setup-form';

interface SetupDialogProps {
  /** What the form starts with. */
  from?: Setup;
  /** Saves over `from`, whose name then stays. */
  replace?: boolean;
  onSaved?: (name: string) => void;
  onClose: () => void;
}

const AGENTS: Setup['agent'][] = [...PRESETS, 'command'];
const COMMAND_HINT =
  'It goes to `sh -c` in the workspace, with the instruction on standard input and in the file `$CUTPOINT_INSTRUCTION`.';

export function SetupDialog({ from, replace, onSaved, onClose }: SetupDialogProps): ReactNode {
  // A copy is of the setup as it was when the dialog opened.
  const [original] = useState(from);
  const [form, bind] = useForm(toSetupForm(replace ? from : original));
  const [tried, setTried] = useState(false);
  const presets = useQuery({ ...setupQueries.presets(), staleTime: 0 }).data;
  const preset = presets?.find(({ agent }) => agent === form.agent);
  const { setup, problems } = parseSetupForm(form);
  const save = useWork(async (call) => {
    if (!setup) return;
    await api.setups.save({ setup, replace, base: replace ? from : undefined }, call);
    onSaved?.(setup.name);
  }, onClose);
  const text = (field: Exclude<keyof SetupForm, 'gpus' | 'web' | 'agent'>): FieldProps<string> => ({
    ...bind(field),
    problem: tried ? problems[field] : undefined,
  });
  const run = (): void => (setup ? save.mutate() : setTried(true));

  return (
    <Dialog
      wide
      title={replace ? `Edit ${form.name}` : 'New setup'}
      description="An agent command with its model and settings. Its sandbox lets in what a preset needs, and what you name here."
      submit={{ label: 'Save setup', busy: save.isPending, run }}
      error={save.error}
      onClose={onClose}
    >
      <div className="fields">
        <TextField label="Name" autoFocus={!replace} readOnly={replace} {...text('name')} />
        <SelectField
          label="Agent"
          options={AGENTS}
          nameOf={(agent) =>
            agent === 'command' ? 'Any command' : (presets?.find((known) => known.agent === agent)?.title ?? agent)
          }
          {...bind('agent')}
        />
        <TextField label="Model" mono {...text('model')} />
        <TextField
          label="Time limit in minutes"
          placeholder={`The task’s, or ${DEFAULT_MINUTES}`}
          {...text('minutes')}
        />
      </div>
      {preset?.installed === false && !form.command.trim() && (
        <Callout tone="warn">{`\`${preset.program}\` is not on the PATH. Install it with \`${preset.install}\`, or give its path under Command.`}</Callout>
      )}
      {form.agent === 'command' ? (
        <TextField label="Command" mono lines={3} hint={withCode(COMMAND_HINT)} {...text('command')} />
      ) : (
        <div className="fields">
          <TextField
            label="Command"
            mono
            placeholder={preset?.program}
            hint="Replaces the program’s name, and can add options."
            {...text('command')}
          />
          <TextField
            label="Model’s address"
            mono
            placeholder="Its maker’s"
            hint="That host or loopback port is let in."
            {...text('baseUrl')}
          />
        </div>
      )}
      <div className="fields">
        <TextField
          label="Environment variables"
          mono
          placeholder="Names, with spaces between"
          hint="Values are read when it runs, and never stored."
          {...text('variables')}
        />
        <TextField
          label="Allowed hosts"
          mono
          placeholder="api.example.com *.example.org"
          hint={preset ? 'Besides the preset’s own.' : 'With none, it has no network.'}
          {...text('hosts')}
        />
      </div>
      <div className="fields">
        <TextField label="Folders that it may read" mono lines={1} placeholder="One on each line" {...text('allow')} />
        <TextField label="Loopback ports" mono placeholder="Such as a local model’s" {...text('ports')} />
      </div>
      <div className="fields">
        <TextField label="Memory limit in GB" placeholder="Half of this machine’s" {...text('memory')} />
        <TextField label="Disk limit in GB" placeholder="20" {...text('disk')} />
      </div>
      {form.agent !== 'command' && (
        <Choice
          label="Let it search and fetch the web"
          hint="It can then look up a public project’s future."
          checked={form.web}
          onChange={bind('web').onChange}
        />
      )}
      <Choice label="Let it use the GPUs" checked={form.gpus} onChange={bind('gpus').onChange} />
    </Dialog>
  );
}
