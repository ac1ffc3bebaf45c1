// The commands that install the recorder's prompt hook, and look after its snapshots.
import { InvalidArgumentError } from 'commander';
import { command, type Printed, type RouteReply } from '../../cli/command';
import { option, repeatable, wholeNumber } from '../../cli/params';
import { indent, localTime, table } from '../../cli/terminal';
import { count, formatBytes } from '../../lib/words';

const AGENTS = ['claude-code', 'codex', 'gemini-cli'] as const;

function parseAgent(text: string): (typeof AGENTS)[number] {
  const agent = AGENTS.find((id) => id === text || id.startsWith(`${text}-`));
  if (!agent) throw new InvalidArgumentError(`It must be one of ${AGENTS.join(', ')}.`);
  return agent;
}

const HOOK_PARAMS = {
  agents: repeatable('--agent <name>', `only this one of ${AGENTS.join(', ')} (repeatable)`, parseAgent),
  dryRun: option('--dry-run', 'show the changes without making them'),
};

const changesOutput = (changes: RouteReply<'recorder.install'>, done: string, unchanged: string): Printed => ({
  lines: changes.flatMap(({ title, file, changed, diff }) =>
    changed ? [`${title}: ${done} ${file}`, indent(diff)] : [`${title}: ${unchanged} ${file}`],
  ),
  notes: changes.flatMap(({ title, notes }) => notes.map((note) => `${title}: ${note}`)),
});

function statusOutput({ hooks, projects, faults, snapshots, bytes }: RouteReply<'recorder.status'>): Printed {
  const section = (header: string[], rows: (string | number)[][]): string[] =>
    rows.length > 0 ? ['', ...table([header, ...rows])] : [];
  const hookRows = hooks.map(({ title, installed, lastRun, file }) => {
    const ran = lastRun === undefined ? 'never ran' : `last ran ${localTime(lastRun)}`;
    return [title, installed ? 'installed' : 'not installed', ran, file];
  });
  const projectRows = projects.map((p) => [
    p.sessions,
    p.snapshots,
    p.unrecorded,
    formatBytes(p.bytes),
    localTime(p.last),
    p.root,
  ]);
  const errorRows = faults.map(({ time, agent, root, message }) => [localTime(time), agent, root ?? '', message]);
  return {
    lines: [
      ...table(hookRows),
      ...section(['sessions', 'snapshots', 'unrecorded', 'space', 'latest', 'project'], projectRows),
      ...section(['recent faults', 'agent', 'project', ''], errorRows),
      '',
      `${count(snapshots, 'snapshot')}, ${formatBytes(bytes)} in all.`,
    ],
    warnings: hooks.flatMap(({ title, problems }) => problems.map((problem) => `${title}: ${problem}`)),
    notes: hooks.some(({ installed }) => installed) ? [] : ['To start recording, run cutpoint record install.'],
  };
}

export const recordCommand = command(
  'record install',
  'Snapshot the project before each request, for exact cuts',
).groups([
  command('install --agent codex --dry-run', "Add the prompt hook to the agents' settings")
    .calls('recorder.install', HOOK_PARAMS)
    .prints((changes, { dryRun }) =>
      changesOutput(changes, `${dryRun ? 'would put' : 'put'} the hook in`, 'the hook is already in'),
    ),

  command('uninstall --agent codex --dry-run', 'Take the hook out again, and keep the snapshots')
    .calls('recorder.uninstall', HOOK_PARAMS)
    .prints((changes, { dryRun }) =>
      changesOutput(changes, `${dryRun ? 'would take' : 'took'} the hook out of`, 'there is no hook in'),
    ),

  command('status', 'Show the hooks, the space that snapshots take, and recent faults')
    .calls('recorder.status', {})
    .prints(statusOutput),

  command('prune --older-than 30', 'Remove the snapshots of sessions that meet every condition')
    .calls('recorder.prune', {
      olderThan: option('--older-than <days>', 'no prompt for this many days', wholeNumber),
      project: option('--project <dir>', 'recorded in this folder, or below it'),
      session: option('--session <id>', "the agent's own id for the session"),
      all: option('--all', 'every session'),
      dryRun: option('--dry-run', 'only say how much would go'),
    })
    .prints(({ snapshots, sessions, bytes }, { dryRun, ...conditions }) => {
      const what = `${count(snapshots, 'snapshot')} of ${count(sessions, 'session')}`;
      const hint = 'With no condition, only leftovers go. Choose with --older-than, --project, --session or --all.';
      return {
        lines: [`${dryRun ? 'Would remove' : 'Removed'} ${what}, freeing ${formatBytes(bytes)}.`],
        notes: Object.keys(conditions).length === 0 ? [hint] : [],
      };
    }),
]);
