// `ledger work`: a worker that leases packages and runs a setup on each.
import { command, EXIT } from '../../../cli/command';
import { argument, combine, noFlag, option, wholeNumber } from '../../../cli/params';
import { printStderr } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { AGENT_FOLDERS, AGENT_PARAMS } from '../../agents/commands';
import { chooseProfile } from '../client/profiles';
import { LEDGER_ROLES } from '../shared/records';
import type { NoWorkByRole, PackageOutcome } from '../worker/work-loop';
import { LEDGER_PROFILE } from '.';

function onWorked({ package: id, state, produced, reason, attached, kept, warnings }: PackageOutcome): void {
  const outcome = state === 'completed' ? `${id}: completed with ${produced}.` : `${id}: ${state}. ${reason}`;
  const notes = [attached && 'Its session is attached.', kept && `Its folder is ${kept}.`].filter(Boolean);
  printStderr([outcome, ...notes].join(' '));
  for (const warning of warnings) printStderr(`warning: ${warning}`);
}

const describeIdle = (noWork: NoWorkByRole): string =>
  noWork.map(({ role, reason }) => `No work for the ${role}. ${reason}`).join(' ');

export const workCommand = command(
  'work prj-1 --role experimenter --setup sonnet --workspace . --poll 60',
  'Lease packages, run a setup on each, and hand in its answers',
)
  .takes({
    project: argument('<project>', "the project's id or name"),
    roles: option('--role <role...>', 'the roles to ask for, in this order', LEDGER_ROLES).required(),
    objective: option('--objective <id>', 'only work on this objective'),
    saved: option('--setup <name>', 'a saved setup, in place of --command or --agent'),
    agent: combine(AGENT_PARAMS),
    profile: LEDGER_PROFILE,
    allow: AGENT_FOLDERS,
    workspace: option('--workspace <dir>', 'work in a fresh copy of this folder (default: an empty one)'),
    keep: option('--keep <dir>', "save each worked copy in here, under its package's id"),
    most: option('--most <n>', 'stop after this many packages', wholeNumber),
    poll: option('--poll <seconds>', 'with no work, wait this long and ask again (default: stop)', wholeNumber),
    noSandbox: noFlag('--no-sandbox', 'run the setup with no sandbox, and so with all your rights'),
  })
  .runs([], async ({ engine, signal }, { saved, agent, allow, profile, ...options }) => {
    const inline = { ...agent, ...(allow && { allow }) };
    if ((saved === undefined) === (Object.keys(inline).length === 0))
      throw badInput('Give either --setup, or --command or --agent with their options.');
    if (options.poll === 0) throw badInput('--poll must be at least 1.');
    const { runWorkLoop } = await import('../worker/work-loop');
    let lastIdle = '';
    const onIdle = (noWork: NoWorkByRole): void => {
      if (describeIdle(noWork) !== lastIdle) printStderr(`Waiting. ${(lastIdle = describeIdle(noWork))}`);
    };
    const input = { ...options, setup: saved ?? inline };
    const json = await runWorkLoop(engine, chooseProfile(profile), input, signal, { onWorked, onIdle });
    const { packages, noWork, stopped } = json;
    const completed = packages.filter(({ state }) => state === 'completed').length;
    const why = { 'no-work': describeIdle(noWork), enough: '', failing: 'Stopped, because the setup keeps failing.' };
    const lines = [`Completed ${completed} of ${count(packages.length, 'package')}. ${why[stopped]}`.trim()];
    return { json, lines, status: completed < packages.length ? EXIT.failed : EXIT.done };
  });
