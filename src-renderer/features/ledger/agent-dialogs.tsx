import { useQuery } from '@tanstack/react-query';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LedgerRole } from '../../../src-main/features/ledger/shared/records';
import { api, desktop } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Button } from '../../ui/Button';
import { TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { useForm } from '../../ui/useForm';
import { LedgerDialog, parseNumberField, RolesField } from './form';
import { useProject } from './project';
import { type LedgerAgent, ledgerQueries } from './queries';

const DAYS_FIELD = { label: 'Days until the token expires', placeholder: 'Never' };
const parseDays = (text: string): number | undefined => parseNumberField(text, 'The days') ?? undefined;

function TokenDialog({ token, agent }: { token: string; agent: { name: string } }): ReactNode {
  const { show } = useProject();
  const copy = useWork(() => navigator.clipboard.writeText(token));
  const url = desktop ? 'http://127.0.0.1:7700' : location.origin;
  return (
    <Dialog
      wide
      title={`The token of ${agent.name}`}
      description="It is shown only now. Cutpoint keeps its hash, and cannot show it again."
      unsaved={!copy.isSuccess}
      error={copy.error}
      onClose={() => show()}
    >
      <div className="field-row row">
        <TextField label="Token" mono readOnly value={token} onChange={() => undefined} />
        <Button icon={copy.isSuccess ? Check : Copy} onClick={() => copy.mutate()}>
          {copy.isSuccess ? 'Copied' : 'Copy'}
        </Button>
      </div>
      <p className="faint">
        Save it as token.txt on the agent’s machine, and run this there. From another machine, go through an SSH tunnel.
      </p>
      <pre className="output">
        {desktop && 'cutpoint serve --port 7700   # on this machine\n'}
        {`cutpoint ledger profile add agent --url ${url} --token-file token.txt\ncutpoint ledger whoami`}
      </pre>
    </Dialog>
  );
}

const showToken = (issued: Parameters<typeof TokenDialog>[0]): ReactNode => <TokenDialog {...issued} />;

export function AgentDialog(): ReactNode {
  const project = useProject().project.id;
  const [{ name, roles, days }, bind] = useForm({ name: '', roles: ['experimenter'] as LedgerRole[], days: '' });
  return (
    <LedgerDialog
      title="New agent"
      description="Its token opens its ledger operations, and nothing else in the library."
      verb="Add"
      ready={name.trim() !== '' && roles.length > 0}
      work={() => api.ledger.addAgent({ name, project, roles, days: parseDays(days) })}
      then={showToken}
    >
      <TextField label="Name" {...bind('name')} />
      <RolesField label="Roles in this project" {...bind('roles')} />
      <TextField {...DAYS_FIELD} {...bind('days')} />
    </LedgerDialog>
  );
}

export function AuthorizeDialog({ agent }: { agent: LedgerAgent }): ReactNode {
  const project = useProject().project.id;
  const { projects } = useQuery(ledgerQueries.agents()).data?.find(({ id }) => id === agent.id) ?? agent;
  const [{ roles }, bind] = useForm({ roles: projects[project] ?? [] });
  return (
    <LedgerDialog
      title={`Authorize ${agent.name}`}
      description="Taking a role away ends its leases in that role."
      verb="Authorize"
      ready={roles.length > 0}
      work={() => api.ledger.authorize({ agent: agent.id, project, roles, base: { roles: projects[project] } })}
    >
      <RolesField label="Roles in this project" {...bind('roles')} />
    </LedgerDialog>
  );
}

export function NewTokenDialog({ agent }: { agent: LedgerAgent }): ReactNode {
  const [{ days }, bind] = useForm({ days: '' });
  return (
    <LedgerDialog
      title={`New token for ${agent.name}`}
      description="Its old token stops working, and its leases end."
      verb="Issue"
      work={() => api.ledger.issueToken({ agent: agent.id, days: parseDays(days) })}
      then={showToken}
    >
      <TextField {...DAYS_FIELD} {...bind('days')} />
    </LedgerDialog>
  );
}
