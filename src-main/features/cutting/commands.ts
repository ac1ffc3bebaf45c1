// The commands that make a task from a session, choose its reference, and try one of its items.
import { command } from '../../cli/command';
import { ALLOW_SECRETS, LIBRARY_ID, SANDBOX_PARAMS } from '../../cli/common';
import { anyText, argument, combine, option, wholeNumber } from '../../cli/params';
import { indent } from '../../cli/terminal';
import { badInput, notFound } from '../../lib/errors';
import { count, listSome } from '../../lib/words';
import { offerLines } from '../models/shared/offer';
import { CERTAINTY_LIMITS, describeBase } from '../replay/shared/workspace';
import { statementBullet, unrecoveredWarning } from '../tasks/commands/output';
import { DELIVERY_PARAMS, EXAMPLE_TASK } from '../tasks/commands/params';
import { renderInstruction } from '../tasks/shared/instruction';
import { BUILT_IN_DELIVERIES, DELIVERY_NAMES } from '../tasks/shared/task';
import { CUT_PARAMS, REPAIR_PARAMS } from '../workspaces/commands/params';

export const cutCommand = command('cut session.jsonl --at 6 --out my-task', 'Make a task from a request')
  .takes({
    ...CUT_PARAMS,
    ...REPAIR_PARAMS,
    allowSecrets: ALLOW_SECRETS,
    out: option('--out <dir>', 'also write its task folder, to a new or empty folder'),
    title: option('--title <text>', 'its title (default: the work that the instruction names)'),
  })
  .runs(['tasks.cut', 'models.offers'], async ({ api }, input) => {
    const json = await api.tasks.cut(input);
    const { id, title, baseChoice, background, folder, review, warnings } = json;
    const lines = [
      `${id}  ${title}`,
      ...(baseChoice ? describeBase(baseChoice) : []),
      `Background: ${count(background.length, 'statement')}`,
      ...background.map(statementBullet),
      folder === undefined
        ? `To write its folder: cutpoint task save ${id} --out DIR`
        : `Wrote ${folder}. Its rubric goes in private/rubric.yaml.`,
    ];
    const doubts = review.length > 0 ? [`Review these doubtful files: ${listSome(review, 50)}.`] : [];
    const drafting = `A model finds more of the rules in force: \`cutpoint background ${id} --replace\`.`;
    const offers = offerLines(await api.models.offers()).map((offer) => `${drafting} ${offer}`);
    return { json, lines, warnings, notes: [...doubts, ...CERTAINTY_LIMITS, ...offers] };
  });

const AT = option('--at <n>', "the project before request n; one past the last is the session's end", wholeNumber);
const REFERENCE_SOURCE = combine({
  ...DELIVERY_PARAMS,
  at: AT.conflicts('folder', 'message', 'log'),
  folder: option('--folder <dir>', 'a delivery folder'),
  none: option('--none', 'remove the reference').conflicts('at', 'folder', 'message', 'log'),
}).map(({ at, folder, none, ...delivery }) => {
  if (at !== undefined) return { at };
  if (folder !== undefined) return { folder, ...delivery };
  if (none) return null;
  throw badInput('Give one of --at, --folder and --none.');
});

/** These go under `task`. */
export const CUTTING_SUBCOMMANDS = [
  command(`reference ${EXAMPLE_TASK} --at 8`, 'Choose the delivery that should pass')
    .calls('tasks.setReference', { id: LIBRARY_ID, from: REFERENCE_SOURCE })
    .prints(({ doubtful }, { id, from }) => ({
      json: { id, doubtful },
      lines: [`${from ? 'Set' : 'Removed'} the reference of ${id}.`],
      warnings: doubtful.map(unrecoveredWarning),
    })),

  command(`dialogue ${EXAMPLE_TASK}`, 'Add the dialogue before the cut to a task that lacks it')
    .calls('tasks.addDialogue', { id: LIBRARY_ID })
    .prints(({ messages, warnings }, { id }) => ({
      lines: [`The dialogue of ${id} has ${count(messages, 'message')}.`],
      warnings,
    })),

  command(`try ${EXAMPLE_TASK} split-seed`, "Show what an item gives on each of the task's own deliveries")
    .takes({ id: LIBRARY_ID, name: argument('<item>', "the item's id", anyText), ...SANDBOX_PARAMS })
    .runs(['tasks.get', 'tasks.tryItem'], async ({ api }, { id, name, ...sandbox }) => {
      const { requireRubric } = await import('../grading/shared/rubric-text');
      const item = requireRubric((await api.tasks.get({ id })).text.rubric).items.find((listed) => listed.id === name);
      if (!item) throw notFound(`The rubric has no item ${name}.`);
      const findings = await api.tasks.tryItem({ id, item, ...sandbox });
      const lines = BUILT_IN_DELIVERIES.flatMap((delivery) => {
        const finding = findings[delivery];
        return finding ? [`${DELIVERY_NAMES[delivery]}: ${finding.verdict}`, indent(finding.evidence)] : [];
      });
      return { json: findings, lines };
    }),
];

export const draftAtCutCommand = command(
  'draft s-1a2b3c4d5e --at 6',
  'Print the instruction that a task would start with',
)
  .calls('workspace.draft', CUT_PARAMS)
  .prints(renderInstruction);
