import { type Command, Option } from 'commander';
import { chooseProfile } from '../../../api/ledger/profiles';
import type { Idle, Worked } from '../../../api/ledger/work';
import { CutpointError } from '../../../model/errors';
import { type Role, ROLES } from '../../../model/ledger';
import { count } from '../../../model/words';
import { type AgentOptions, agentOf, takesAgent } from '../access';
import { define, filled, repeated, wholeNumber } from '../options';
import { EXIT, perform } from '../perform';
import { printAside } from '../terminal';
import { takesProfile } from './profiles';

interface WorkOptions extends AgentOptions {
  profile?: string;
  role: Role[];
  objective?: string;
  setup?: string;
  allow?: string[];
  workspace?: string;
  keep?: string;
  most?: number;
  poll?: number;
  sandbox: boolean;
}

function tell({ package: id, state, produced, reason, attached, kept, warnings }: Worked): void {
  const notes = [attached && 'Its session is attached.', kept && `Its folder is ${kept}.`].filter(Boolean);
  printAside(
    [state === 'completed' ? `${id}: completed with ${produced}.` : `${id}: ${state}. ${reason}`, ...notes].join(' '),
  );
  for (const warning of warnings) printAside(`warning: ${warning}`);
}

const whyIdle = (noWork: Idle): string =>
  noWork.map(({ role, reason }) => `No work for the ${role}. ${reason}`).join(' ');

export function addWorkCommand(ledger: Command): void {
  const example = 'ledger work prj-1 --role experimenter --setup sonnet --workspace . --poll 60';
  const command = define(ledger, 'work', 'Lease packages, run a setup on each, and hand in its answers', example)
    .argument('<project>', "the project's id or name", filled)
    .addOption(
      new Option('--role <role...>', 'the roles to ask for, in this order').choices(ROLES).makeOptionMandatory(),
    )
    .option('--objective <id>', 'only work on this objective', filled)
    .option('--setup <name>', 'a saved setup, in place of --command or --agent', filled);
  takesProfile(takesAgent(command))
    .option('--allow <dir>', 'let the agent read this folder (repeatable)', repeated)
    .option('--workspace <dir>', 'work in a fresh copy of this folder (default: an empty one)', filled)
    .option('--keep <dir>', "save each worked copy in here, under its package's id", filled)
    .option('--most <n>', 'stop after this many packages', wholeNumber)
    .option('--poll <seconds>', 'with no work, wait this long and ask again (default: stop)', wholeNumber)
    .option('--no-sandbox', 'run the setup with no sandbox, and so with all your rights')
    .action(
      perform(async ({ engine, signal }, project: string, options: WorkOptions) => {
        const { role: roles, objective, workspace, keep, most, poll, allow } = options;
        const given = { ...agentOf(options), ...(allow && { allow }) };
        if ((options.setup === undefined) === (Object.keys(given).length === 0)) {
          throw new CutpointError('bad-input', 'Give either --setup, or --command or --agent with their options.');
        }
        if (poll === 0) throw new CutpointError('bad-input', '--poll must be at least 1.');
        const order = {
          project,
          roles,
          objective,
          setup: options.setup ?? given,
          workspace,
          keep,
          most,
          poll,
          noSandbox: !options.sandbox,
        };
        const { workLoop } = await import('../../../api/ledger/work');
        let told = '';
        const onIdle = (noWork: Idle): void => {
          if (whyIdle(noWork) !== told) printAside(`Waiting. ${(told = whyIdle(noWork))}`);
        };
        const report = await workLoop(engine, chooseProfile(options.profile), order, signal, {
          onWorked: tell,
          onIdle,
        });
        const completed = report.packages.filter(({ state }) => state === 'completed').length;
        const why = {
          'no-work': whyIdle(report.noWork),
          enough: '',
          failing: 'Stopped, because the setup keeps failing.',
        };
        return {
          json: report,
          lines: [
            `Completed ${completed} of ${count(report.packages.length, 'package')}. ${why[report.stopped]}`.trim(),
          ],
          status: completed < report.packages.length ? EXIT.failed : EXIT.done,
        };
      }),
    );
}
