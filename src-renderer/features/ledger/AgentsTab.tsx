import { useQuery } from '@tanstack/react-query';
import { Ban, Bot, CircleCheck, CircleDashed, CircleX, KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { LEDGER_ROLES, type LedgerRole } from '../../../src-main/features/ledger/shared/records';
import { describeMoment } from '../../lib/time';
import { api } from '../../rpc/client';
import { setParams, useParam } from '../../state/route';
import { Button, SegmentedControl, useCreateButton } from '../../ui/Button';
import { Badge, Callout, Empty, Loaded } from '../../ui/feedback';
import { MoreMenu } from '../../ui/overlays';
import { AgentDialog, AuthorizeDialog, NewTokenDialog } from './agent-dialogs';
import { DetailPane } from './DetailPane';
import { LedgerDialog } from './form';
import { formatLabel, RecordState, RelativeTime } from './labels';
import { useProject } from './project';
import { type LedgerAgent, ledgerQueries } from './queries';
import { type RecordColumn, RecordTable } from './RecordTable';

/** Polled, since no event announces that an interval has passed or a token has expired. */
const POLL_MS = 5000;
const MARKS = {
  passes: [CircleCheck, 'accent'],
  fails: [CircleX, 'bad'],
  'not-reached': [CircleDashed, 'neutral'],
} as const;

function WhyNoWork({ agent }: { agent: LedgerAgent }): ReactNode {
  const project = useProject().project.id;
  const [role, setRole] = useState<LedgerRole>(agent.projects[project]?.[0] ?? 'experimenter');
  const query = useQuery({ ...ledgerQueries.why({ agent: agent.id, project, role }), refetchInterval: POLL_MS });
  return (
    <DetailPane label="Why no work?" title={`Why no work for ${agent.name}?`} param="row">
      <SegmentedControl
        label="Role"
        value={role}
        options={LEDGER_ROLES.map((value) => ({ value, label: formatLabel(value) }))}
        onChange={setRole}
      />
      <Loaded query={query}>
        {({ noWork, checks, lastSeen }) => (
          <>
            <Callout tone={noWork ? 'warn' : 'accent'}>
              {noWork?.reason ?? 'Every check passes: a request would get a lease now.'}
            </Callout>
            <ol className="ledger-checks stack">
              {checks.map(({ check, text, state }) => {
                const [Icon, tone] = MARKS[state];
                return (
                  <li key={check} data-state={state}>
                    <Icon
                      className="toned"
                      data-tone={tone}
                      role="img"
                      aria-label={formatLabel(state)}
                      aria-hidden={false}
                    />
                    {text}
                  </li>
                );
              })}
              <li data-state="not-reached">
                <CircleDashed />
                <span>
                  The agent reaches this server with the right profile. The ledger cannot see that, but it{' '}
                  {lastSeen ? (
                    <>
                      last saw the agent <RelativeTime time={lastSeen} />.
                    </>
                  ) : (
                    'has never seen the agent.'
                  )}
                </span>
              </li>
            </ol>
          </>
        )}
      </Loaded>
    </DetailPane>
  );
}

function Actions({ agent }: { agent: LedgerAgent }): ReactNode {
  const { project, show } = useProject();
  const authorized = project.id in agent.projects;
  const confirm = (verb: string, what: string, description: string, work: () => Promise<unknown>) => (): void =>
    show(<LedgerDialog title={`${verb} ${what}?`} {...{ verb, description, work }} />);
  const { id, name } = agent;
  const items = [
    { title: 'New token…', icon: KeyRound, run: () => show(<NewTokenDialog agent={agent} />) },
    {
      title: 'Withdraw its token…',
      icon: KeyRound,
      disabled: agent.tokenIssued === null,
      run: confirm('Withdraw', `the token of ${name}`, 'Its leases end. It can be given a new token later.', () =>
        api.ledger.withdrawToken({ agent: id }),
      ),
    },
    {
      title: 'Revoke for this project…',
      icon: Ban,
      disabled: !authorized,
      run: confirm('Revoke', `${name} for this project`, 'Its leases here end. Its work stays in the history.', () =>
        api.ledger.revoke({ agent: id, project: project.id }),
      ),
    },
    {
      title: 'Revoke for good…',
      icon: Ban,
      run: confirm(
        'Revoke',
        `${name} for good`,
        'This is final, in every project. Its work stays in the history.',
        () => api.ledger.revoke({ agent: id }),
      ),
    },
  ];
  return (
    <span className="row">
      <Button variant="quiet" onClick={() => setParams({ row: id })}>
        Why no work?
      </Button>
      {agent.state === 'active' && (
        <>
          <Button variant="quiet" onClick={() => show(<AuthorizeDialog agent={agent} />)}>
            {authorized ? 'Roles…' : 'Authorize…'}
          </Button>
          <MoreMenu label={`More for ${name}`} items={items} />
        </>
      )}
    </span>
  );
}

function Token({ agent: { state, tokenIssued, tokenExpires } }: { agent: LedgerAgent }): ReactNode {
  if (state === 'revoked' || tokenIssued === null) return <Badge>no token</Badge>;
  if (tokenExpires === null) return 'Never expires';
  return tokenExpires <= new Date().toISOString() ? (
    <RecordState is="expired" />
  ) : (
    `Until ${describeMoment(Date.parse(tokenExpires))}`
  );
}

export function AgentsTab(): ReactNode {
  const { project, show } = useProject();
  const selected = useParam('row');
  const button = useCreateButton('New agent…', () => show(<AgentDialog />), 'plain');
  const columns: RecordColumn<LedgerAgent>[] = [
    { title: 'Agent', cell: ({ name }) => <strong>{name}</strong> },
    {
      title: 'Roles here',
      cell: ({ projects, state }) =>
        state === 'revoked' ? (
          <RecordState is={state} />
        ) : (
          (projects[project.id]?.join(', ') ?? <span className="faint">Not authorized</span>)
        ),
    },
    { title: 'Token', width: 170, spare: true, cell: (agent) => <Token agent={agent} /> },
    { title: 'Leases', width: 70, spare: true, cell: ({ leases }) => leases },
    { title: 'Last seen', width: 110, cell: ({ lastSeen }) => (lastSeen ? <RelativeTime time={lastSeen} /> : 'Never') },
    { title: 'Actions', width: 260, cell: (agent) => <Actions agent={agent} /> },
  ];
  return (
    <Loaded query={useQuery(ledgerQueries.agents())}>
      {(agents) => {
        const rows = agents.toSorted((a, b) => Number(project.id in b.projects) - Number(project.id in a.projects));
        const chosen = rows.find(({ id }) => id === selected);
        return rows.length === 0 ? (
          <Empty icon={Bot} title="No agent yet" actions={button}>
            An agent gets a token and roles, and then asks for work over HTTP, MCP or the command line.
          </Empty>
        ) : (
          <div className="ledger-split">
            <div className="fill">
              <div className="bar">
                <span className="faint grow">
                  Last seen is the last request with a valid token. It proves neither progress nor idleness.
                </span>
                {button}
              </div>
              <div className="scroll">
                <RecordTable label="Agents" param="row" getId={({ id }) => id} {...{ rows, columns }} />
              </div>
            </div>
            {chosen && <WhyNoWork key={chosen.id} agent={chosen} />}
          </div>
        );
      }}
    </Loaded>
  );
}
