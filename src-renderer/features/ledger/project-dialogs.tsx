import type { ReactNode } from 'react';
import { LEDGER_ROLES } from '../../../src-main/features/ledger/shared/records';
import type { DownloadFile } from '../../lib/download';
import { api, type CallOptions } from '../../rpc/client';
import { DownloadDialog } from '../../ui/dialogs';
import { SelectField, TextField } from '../../ui/fields';
import { useForm } from '../../ui/useForm';
import { LedgerDialog, parseNumberField, RolesField } from './form';
import { formatLabel } from './labels';
import { useProject } from './project';

const GATES = ['required', 'off'] as const;

export const CONTEXT_FIELD = {
  label: 'Context',
  hint: 'What every agent is told: the goal, where the code is, how to run it. No work is leased without it.',
  lines: 5,
};

export function ProjectSettingsDialog(): ReactNode {
  const { name, context, reviewInstructions, hypothesisGate, resultGate, roles, id } = useProject().project;
  const base = { name, context, reviewInstructions, hypothesisGate, resultGate, roles };
  const [values, bind] = useForm(base);
  return (
    <LedgerDialog
      wide
      title="Context and gates"
      description="Packages that are leased keep their snapshot, and work that waits at a gate still needs its review."
      verb="Save"
      work={() => api.ledger.editProject({ project: id, ...values, base })}
    >
      <TextField label="Name" {...bind('name')} />
      <TextField {...CONTEXT_FIELD} {...bind('context')} />
      <div className="ledger-fields">
        <SelectField label="Hypothesis gate" options={GATES} nameOf={formatLabel} {...bind('hypothesisGate')} />
        <SelectField label="Result gate" options={GATES} nameOf={formatLabel} {...bind('resultGate')} />
      </div>
      <TextField label="Review instructions" lines={2} {...bind('reviewInstructions')} />
      <RolesField label="Enabled roles" {...bind('roles')} />
    </LedgerDialog>
  );
}

const LIMITS = {
  maxLeases: 'Leases at once',
  account: 'Leases at once, over all projects',
  maxPackages: 'Budget of packages',
  maxOpenHypotheses: 'Untested hypotheses for each objective',
  leaseMinutes: 'Minutes of a lease',
} as const;

export function LimitsDialog(): ReactNode {
  const { project, accountMaxLeases } = useProject();
  const { maxLeases, maxPackages, maxOpenHypotheses, leaseMinutes, intervals } = project;
  const now = { maxLeases, account: accountMaxLeases, maxPackages, maxOpenHypotheses, leaseMinutes, ...intervals };
  const [values, bind] = useForm<Record<string, string>>(
    Object.fromEntries(
      [...Object.keys(LIMITS), ...LEDGER_ROLES].map((name) => [name, `${now[name as keyof typeof now] ?? ''}`]),
    ),
  );
  const limit = (name: keyof typeof LIMITS): number | null => parseNumberField(values[name] ?? '', LIMITS[name]);
  const save = async (): Promise<void> => {
    const account = limit('account');
    const seconds = LEDGER_ROLES.map(
      (role) => [role, parseNumberField(values[role] ?? '', formatLabel(role))] as const,
    );
    await api.ledger.editProject({
      project: project.id,
      maxLeases: limit('maxLeases'),
      maxPackages: limit('maxPackages'),
      maxOpenHypotheses: limit('maxOpenHypotheses') ?? undefined,
      leaseMinutes: limit('leaseMinutes') ?? undefined,
      intervals: Object.fromEntries(seconds.filter(([, value]) => value !== null)),
      base: { maxLeases, maxPackages, maxOpenHypotheses, leaseMinutes, intervals },
    });
    if (account !== accountMaxLeases)
      await api.ledger.limitAccount({ maxLeases: account, base: { maxLeases: accountMaxLeases } });
  };
  return (
    <LedgerDialog
      wide
      title="Limits"
      description="They cap new leases, and end none."
      verb="Save"
      ready={Boolean(values.maxOpenHypotheses && values.leaseMinutes)}
      work={save}
    >
      <div className="ledger-fields">
        {Object.entries(LIMITS).map(([name, label], index) => (
          <TextField key={name} label={label} placeholder={index < 3 ? 'No limit' : undefined} {...bind(name)} />
        ))}
      </div>
      <h3>The least seconds between two leases of a role</h3>
      <div className="ledger-fields" data-narrow>
        {LEDGER_ROLES.map((role) => (
          <TextField key={role} label={formatLabel(role)} placeholder="No wait" {...bind(role)} />
        ))}
      </div>
    </LedgerDialog>
  );
}

function HoldDialog({ id, name = id }: { id: string; name?: string }): ReactNode {
  const [{ reason }, bind] = useForm({ reason: '' });
  return (
    <LedgerDialog
      title={`Hold ${name}`}
      description="A hold blocks new leases on it. Those that are live go on."
      verb="Hold"
      ready={reason.trim() !== ''}
      work={() => api.ledger.hold({ id, reason })}
    >
      <TextField label="Reason" {...bind('reason')} />
    </LedgerDialog>
  );
}

export function renderHoldDialog({ id, hold, name }: { id: string; hold: string | null; name?: string }): ReactNode {
  if (hold === null) return <HoldDialog {...{ id, name }} />;
  const description = `Its reason was: ${hold}`;
  return (
    <LedgerDialog title="Lift the hold?" description={description} verb="Lift" work={() => api.ledger.lift({ id })} />
  );
}

const FORMATS = {
  jsonl: { label: 'JSONL', hint: 'A line for each audit event, with its changes.' },
  csv: { label: 'CSV', hint: 'A row for each change, and for each event that made none.' },
} as const;

export function ExportLedgerDialog(): ReactNode {
  const {
    project: { id },
    show,
  } = useProject();
  async function render(format: keyof typeof FORMATS, call: CallOptions): Promise<DownloadFile> {
    const parts: string[] = [];
    for (let after: number | null = 0; after !== null;) {
      const part: { text: string; next: number | null } = await api.ledger.exportPart(
        { project: id, format, after },
        call,
      );
      parts.push(part.text);
      after = part.next;
    }
    return { name: `ledger-${id}.${format}`, type: 'text/plain', text: parts };
  }
  return (
    <DownloadDialog
      title="Export the history"
      description="All of it, oldest first. It holds no token and no session."
      formats={FORMATS}
      render={render}
      onClose={() => show()}
    />
  );
}
