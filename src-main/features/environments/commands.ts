// The commands for a task's set-up command, and for the hosts that it may reach.
import { command } from '../../cli/command';
import { SANDBOX_PARAMS } from '../../cli/common';
import { anyText, argument, option, repeatable } from '../../cli/params';
import { factTable } from '../../cli/terminal';
import { badInput } from '../../lib/errors';
import { listSome } from '../../lib/words';
import { EXAMPLE_TASK, parseTaskRef } from '../tasks/commands/params';

const TASK_PARAMS = argument('<task>', 'a library id or a task folder').map(parseTaskRef).fields('task', 'version');

function describeSetup(setup?: { command: string; hosts: string[] }): string {
  if (!setup?.command) return 'none';
  return setup.hosts.length > 0 ? `${setup.command}  (from ${setup.hosts.join(', ')})` : setup.command;
}

const describeMade = ({ made }: { made: string[] }): string => listSome(made) || 'nothing in the workspace';

export const environmentCommand = command(
  `environment show ${EXAMPLE_TASK}`,
  "Set and run a task's set-up command, such as `uv sync`",
).groups([
  command(`show ${EXAMPLE_TASK}`, 'Print its set-up command, and the one that its lock files suggest')
    .calls('environments.get', TASK_PARAMS)
    .prints(({ setup, suggestion, unallowedHosts, built }) => {
      const lines = factTable({
        'Set-up': describeSetup(setup),
        Suggested: suggestion && `${describeSetup(suggestion)}, for ${suggestion.file}`,
        Made: setup && (built ? describeMade(built) : 'not yet run'),
      });
      const waiting = `To agree to its hosts, run \`cutpoint environment allow ${unallowedHosts.join(' ')}\`.`;
      return { lines, notes: unallowedHosts.length > 0 ? [waiting] : [] };
    }),

  command(
    `set ${EXAMPLE_TASK} 'npm ci' --host registry.npmjs.org`,
    'Give a library task a set-up command: by default the suggested one',
  )
    .takes({
      id: argument('<id>', 'a library id; a task folder has `setup` in its task.yaml'),
      given: argument('[command]', 'for `sh -c`; an empty one removes the set-up', anyText),
      hosts: repeatable('--host <host>', 'a package host that it needs, which this also allows (repeatable)'),
    })
    .runs(['environments.get', 'tasks.edit', 'environments.allowHosts'], async ({ api }, { id, given, hosts }) => {
      const chosen =
        given === undefined ? (await api.environments.get({ task: id })).suggestion : { command: given, hosts: [] };
      if (!chosen) throw badInput('The workspace has no lock file to suggest a command from. Give one.');
      const setup = { command: chosen.command, hosts: [...new Set([...chosen.hosts, ...(hosts ?? [])])] };
      await api.tasks.edit({ id, fields: { setup } });
      if (hosts) await api.environments.allowHosts({ hosts });
      return { json: setup, lines: [`Set-up: ${describeSetup(setup)}`] };
    }),

  command(`build ${EXAMPLE_TASK}`, 'Run its set-up now, unless that has been done')
    .calls('environments.build', {
      ...TASK_PARAMS,
      ...SANDBOX_PARAMS,
      fresh: option('--fresh', 'run it again in any case'),
    })
    .prints((built) => `The set-up made ${describeMade(built)}.`),

  command(
    "defaults . --test 'npm test -- {files}'",
    "Show or correct how a project's mined tasks are set up and tested",
  )
    .takes({
      project: argument('<project>', "the project's folder"),
      setup: option('--setup <command>', 'the set-up command; an empty one means none', anyText),
      hosts: repeatable('--host <host>', 'a further host that it needs, which this also allows (repeatable)'),
      test: option('--test <command>', 'the test command, with {files} where the test files go', anyText),
      clear: option('--clear', 'go back to what is inferred'),
    })
    .runs(['environments.defaults', 'environments.setDefaults', 'environments.allowHosts'], async ({ api }, input) => {
      const { project, setup, hosts, test, clear } = input;
      const isChange = [setup, hosts, test, clear].some((value) => value !== undefined);
      const json = await (isChange ? api.environments.setDefaults(input) : api.environments.defaults({ project }));
      if (hosts) await api.environments.allowHosts({ hosts });
      const lines = factTable({
        'Set-up': json.setup === '' ? 'none' : (json.setup ?? 'inferred'),
        'Further hosts': json.hosts?.join(', '),
        Tests: json.test || 'inferred',
      });
      return { json, lines };
    }),

  command('allow download.pytorch.org', 'Let set-up commands name these hosts, or list those that they may')
    .takes({
      hosts: argument('[host...]', 'as example.com, *.example.com or localhost:8080', anyText),
      revoke: option('--revoke', 'take the permission back'),
    })
    .runs(['environments.allowHosts', 'environments.hosts'], async ({ api }, { hosts, revoke }) => {
      if (hosts.length > 0) await api.environments.allowHosts({ hosts, allowed: !revoke });
      const json = await api.environments.hosts();
      const allowed = json.allowed.join(', ') || 'none';
      return { json, lines: factTable({ 'Public registries': json.registries.join(', '), 'Allowed by you': allowed }) };
    }),

  command('clear', 'Remove all that set-up commands made. Each runs again when it is needed')
    .calls('environments.clear', {})
    .prints(() => ({ json: {}, lines: ['Removed every environment.'] })),
]);
