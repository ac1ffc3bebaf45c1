import { useQuery } from '@tanstack/react-query';
import { Copy, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isControl } from '../../../src-main/features/agents/shared/setup';
import { api } from '../../rpc/client';
import { offerUndo } from '../../state/removal';
import { Button, IconButton } from '../../ui/Button';
import { ActionDialog } from '../../ui/dialogs';
import { Badge, Callout, Loaded } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { describeSetup } from './describe';
import { type SetupDetail, setupQueries } from './queries';
import { SetupDialog } from './SetupDialog';

function SandboxAccess({ setup: { opens, gpus, minutes } }: { setup: SetupDetail }): ReactNode {
  if (!opens) return null;
  const network = [...opens.hosts, ...opens.ports.map((port) => `localhost:${port}`)];
  const facts = {
    Network: network.join(', ') || 'none',
    Variables: opens.variables.join(', ') || 'none',
    Reads: opens.folders.join(', '),
    Also: [opens.login && 'your login to the agent', gpus && 'the GPUs'].filter(Boolean).join(', '),
    'Time limit': minutes === undefined ? '' : `${minutes} min`,
  };
  return (
    <dl className="setup-facts faint">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function SetupCard({ setup }: { setup: SetupDetail }): ReactNode {
  const [opened, setOpened] = useState<'edit' | 'copy' | 'remove'>();
  const onClose = (): void => setOpened(undefined);
  const { name } = setup;
  return (
    <li className="card padded stack" aria-label={name}>
      <div className="row">
        <strong>{name}</strong>
        <span className="grow faint truncate">{describeSetup(setup)}</span>
        {isControl(setup) ? (
          <Badge>built in</Badge>
        ) : (
          <>
            <IconButton label={`Edit ${name}`} icon={Pencil} onClick={() => setOpened('edit')} />
            <IconButton label={`Copy ${name}`} icon={Copy} onClick={() => setOpened('copy')} />
            <IconButton label={`Remove ${name}`} icon={Trash2} onClick={() => setOpened('remove')} />
          </>
        )}
      </div>
      <SandboxAccess setup={setup} />
      {setup.problem && <Callout tone="warn">{setup.problem}</Callout>}
      {opened === 'edit' && <SetupDialog from={setup} replace onClose={onClose} />}
      {opened === 'copy' && <SetupDialog from={{ ...setup, name: `${name} copy` }} onClose={onClose} />}
      {opened === 'remove' && (
        <ActionDialog
          title={`Remove ${name}?`}
          description="It goes to the trash. Its rollouts stay in their suites."
          verb="Remove"
          work={() => api.setups.remove({ name }).then(offerUndo)}
          onClose={onClose}
        />
      )}
    </li>
  );
}

export function SetupList({ onNew }: { onNew: () => void }): ReactNode {
  // An agent may have been installed since the last visit.
  const query = useQuery({ ...setupQueries.list(), staleTime: 0 });
  const add = (
    <Button icon={Plus} onClick={onNew}>
      New setup…
    </Button>
  );
  return (
    <ScrollPage className="setups-page">
      <Section
        title="Setups"
        hint="Claude Code, Codex, Copilot CLI, Gemini CLI, OpenCode, pi or any command, each with what its sandbox lets in."
        tools={add}
      >
        <Loaded query={query}>
          {(setups) => (
            <ul className="stack">
              {setups.map((setup) => (
                <SetupCard key={setup.name} setup={setup} />
              ))}
            </ul>
          )}
        </Loaded>
      </Section>
    </ScrollPage>
  );
}
