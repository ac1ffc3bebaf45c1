import { useMutation, useQuery } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { listSome } from '../../../src-main/lib/words';
import { splitWords } from '../../lib/lists';
import { api } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';
import { saveNow } from '../../rpc/saves';
import { Button } from '../../ui/Button';
import { Callout, ErrorNote } from '../../ui/feedback';
import { ConvertedField, TextField } from '../../ui/fields';
import { Section } from '../../ui/layout';
import { useSandboxAccess } from '../../ui/SandboxFields';
import type { OpenTask } from '../tasks/useTask';

const environmentQueries = routeQueries('tasks', 'environments', ['get']);

/** The command that prepares the task's environment before an agent starts. */
export function SetupCommand({ task: { id, pinned, text, edit } }: { task: OpenTask }): ReactNode {
  const input = { task: id, version: pinned };
  const setup = text.setup ?? { command: '', hosts: [] };
  const query = useQuery(environmentQueries.get(input));
  const { suggestion, unallowedHosts = [], built } = query.data ?? {};
  const allow = useMutation({ mutationFn: () => api.environments.allowHosts({ hosts: unallowedHosts }) });
  const build = useMutation({
    mutationFn: () =>
      saveNow().then(() => api.environments.build({ ...input, fresh: true, ...useSandboxAccess.getState() })),
  });
  const hasCommand = setup.command.trim() !== '';
  const adopt = ({ command, hosts }: typeof setup): void => edit({ setup: { command, hosts } });
  const run = (
    <Button icon={Play} busy={build.isPending} disabled={!hasCommand} onClick={() => build.mutate()}>
      Run it now
    </Button>
  );

  return (
    <Section title="Set-up" hint="Runs once in the sandbox. Rollouts and command checks get what it made." tools={run}>
      <div className="setup-command card padded stack">
        <TextField
          label="Command"
          placeholder="None"
          mono
          lines={1}
          value={setup.command}
          onChange={(command) => edit({ setup: { ...setup, command } })}
        />
        <ConvertedField
          label="Hosts that it may reach"
          placeholder="Names, with spaces between"
          mono
          value={setup.hosts.join(' ')}
          onChange={(typed) => edit({ setup: { ...setup, hosts: splitWords(typed) } })}
        />
        {suggestion && !hasCommand && (
          <Callout tone="accent" button={{ title: 'Use it', run: () => adopt(suggestion) }}>
            {`From ${suggestion.file}: \`${suggestion.command}\`.`}
          </Callout>
        )}
        {unallowedHosts.length > 0 && (
          <Callout tone="warn" button={{ title: 'Allow', busy: allow.isPending, run: allow.mutate }}>
            {`It does not run until you allow ${unallowedHosts.join(', ')}. That holds for every task in the library.`}
          </Callout>
        )}
        {built && hasCommand && (
          <Callout tone="good">{`It has run, and made ${listSome(built.made) || 'no file'}.`}</Callout>
        )}
        <ErrorNote error={query.error ?? allow.error ?? build.error} />
      </div>
    </Section>
  );
}
