import type { Command } from 'commander';
import { CutpointError } from '../../model/errors';
import { listSome } from '../../model/words';
import { define, filled, repeated, sandboxOf, type SandboxOptions, takesSandbox } from './options';
import { perform } from './perform';
import { taskChoice } from './suites';
import { table } from './terminal';

const TASK = 't-1a2b3c4d5e';

const describeSetup = (setup?: { command: string; hosts: string[] }): string =>
  setup?.command ? `${setup.command}${setup.hosts.length > 0 ? `  (from ${setup.hosts.join(', ')})` : ''}` : 'none';

const describeMade = ({ made }: { made: string[] }): string => listSome(made) || 'nothing in the workspace';

export function addEnvironmentCommands(program: Command): void {
  const group = define(
    program,
    'environment',
    "Set and run a task's set-up command, such as `uv sync`",
    `environment show ${TASK}`,
  );
  const onTask = (name: string, description: string, more = ''): Command =>
    define(group, name, description, `environment ${name} ${TASK}${more}`).argument(
      '<task>',
      'a library id or a task folder',
      filled,
    );

  onTask('show', 'Print its set-up command, and the one that its lock files suggest').action(
    perform(async ({ api }, name: string) => {
      const json = await api.environments.get(taskChoice(name));
      const { setup, suggestion, unallowedHosts, built } = json;
      const rows = [
        ['Set-up', describeSetup(setup)],
        ...(suggestion ? [['Suggested', `${describeSetup(suggestion)}, for ${suggestion.file}`]] : []),
        ...(setup ? [['Made', built ? describeMade(built) : 'not yet run']] : []),
      ];
      const waiting = `To agree to its hosts, run \`cutpoint environment allow ${unallowedHosts.join(' ')}\`.`;
      return { json, lines: table(rows), notes: unallowedHosts.length > 0 ? [waiting] : [] };
    }),
  );

  define(
    group,
    'set',
    'Give a library task a set-up command: by default the suggested one',
    `environment set ${TASK} 'npm ci' --host registry.npmjs.org`,
  )
    .argument('<id>', 'a library id; a task folder has `setup` in its task.yaml', filled)
    .argument('[command]', 'for `sh -c`; an empty one removes the set-up')
    .option('--host <host>', 'a package host that it needs, which this also allows (repeatable)', repeated)
    .action(
      perform(async ({ api }, id: string, given: string | undefined, { host }: { host?: string[] }) => {
        const chosen =
          given === undefined ? (await api.environments.get({ task: id })).suggestion : { command: given, hosts: [] };
        if (!chosen)
          throw new CutpointError('bad-input', 'The workspace has no lock file to suggest a command from. Give one.');
        const setup = { command: chosen.command, hosts: [...new Set([...chosen.hosts, ...(host ?? [])])] };
        await api.tasks.edit({ id, fields: { setup } });
        if (host) await api.environments.allowHosts({ hosts: host });
        return { json: setup, lines: [`Set-up: ${describeSetup(setup)}`] };
      }),
    );

  takesSandbox(onTask('build', 'Run its set-up now, unless that has been done'))
    .option('--fresh', 'run it again in any case')
    .action(
      perform(async ({ api }, name: string, options: SandboxOptions & { fresh?: boolean }) => {
        const json = await api.environments.build({ ...taskChoice(name), ...sandboxOf(options), fresh: options.fresh });
        return { json, lines: [`The set-up made ${describeMade(json)}.`] };
      }),
    );

  define(
    group,
    'allow',
    'Let set-up commands name these hosts, or list those that they may',
    'environment allow download.pytorch.org',
  )
    .argument('[host...]', 'as example.com, *.example.com or localhost:8080')
    .option('--revoke', 'take the permission back')
    .action(
      perform(async ({ api }, hosts: string[], { revoke }: { revoke?: boolean }) => {
        if (hosts.length > 0) await api.environments.allowHosts({ hosts, allowed: !revoke });
        const json = await api.environments.hosts();
        const rows = [
          ['Public registries', json.registries.join(', ')],
          ['Allowed by you', json.allowed.join(', ') || 'none'],
        ];
        return { json, lines: table(rows) };
      }),
    );

  define(
    group,
    'clear',
    'Remove all that set-up commands made. Each runs again when it is needed',
    'environment clear',
  ).action(
    perform(async ({ api }) => {
      await api.environments.clear();
      return { json: {}, lines: ['Removed every environment.'] };
    }),
  );
}
