// How plans, funnels and review cards are printed.
import { indent, table } from '../../../cli/terminal';
import { count, listSome, oneLine } from '../../../lib/words';
import {
  buildFunnel,
  describeFinding,
  describeItem,
  describeReach,
  describeScope,
  describeSending,
  describeStrength,
  type MiningPlan,
  type MiningReport,
  type RejectedUnit,
  type ReviewCard,
} from '../shared/mining';
import { NEEDS_AUTHOR, type RejectionKind, REJECTIONS } from '../shared/rejections';

export function planLines(plan: MiningPlan, limit: number | undefined): string[] {
  const { projects, hosts } = plan;
  return [
    describeScope(plan, limit),
    ...projects.flatMap(({ project, units, setup, tests, checks }) => [
      '',
      `${project}: ${count(units, 'unit')}, with commands such as`,
      ...[setup ?? [], tests, checks].flat().map((run) => indent(run)),
    ]),
    '',
    `All of it runs in the sandbox. ${describeReach(plan)}`,
    ...(hosts.length > 0 ? [indent(hosts.join(', '))] : []),
    ...describeSending(plan),
    'You can stop at any time. The same command then goes on where it was.',
  ];
}

export function funnelLines(report: MiningReport): string[] {
  const { tasks, rejected, untried } = report;
  const total = tasks.length + rejected.length + untried;
  const approved = tasks.filter(({ status }) => status === 'approved').length;
  const row = (figure: number, text: string): string => `${`${figure}`.padStart(`-${total}`.length)}  ${text}`;
  return [
    row(total, total === 1 ? 'work unit' : 'work units'),
    ...buildFunnel(report).map(({ kind, rejected: own }) => row(-own.length, REJECTIONS[kind].label)),
    ...(untried > 0 ? [row(-untried, 'Not tried yet')] : []),
    row(tasks.length, `validated ${tasks.length === 1 ? 'task' : 'tasks'}, ${approved} approved`),
  ];
}

/** The command with which the remedy for a unit starts. */
function findRemedyCommand({ kind, session, request, task }: RejectedUnit): string | undefined {
  const cut = `cut ${session} --at ${request}`;
  const repair = `workspace files ${session} --at ${request}`;
  const commands: Partial<Record<RejectionKind, string>> = {
    ...Object.fromEntries(NEEDS_AUTHOR.map((needs) => [needs, 'mine --author SETUP'])),
    context: `requests ${session}`,
    duplicate: undefined,
    workspace: repair,
    unclear: cut,
    install: 'environment defaults PROJECT --setup COMMAND',
    unhealthy: repair,
    'cannot-run': 'environment defaults PROJECT --test COMMAND',
    fault: 'mine --retry',
    reviewed: task && `mined undo ${task}`,
  };
  return kind in commands ? commands[kind] : cut;
}

function describeRemedy(unit: RejectedUnit): string {
  const start = findRemedyCommand(unit);
  return `${REJECTIONS[unit.kind].remedy}${start ? ` Start with \`cutpoint ${start}\`.` : ''}`;
}

/** Each reason with its remedy, and then its units with what was found. */
export function rejectionLines(report: MiningReport): string[] {
  return buildFunnel(report).flatMap(({ kind, rejected }) => [
    `${REJECTIONS[kind].label}: ${count(rejected.length, 'unit')}`,
    describeRemedy(rejected[0] as RejectedUnit),
    ...rejected.flatMap((unit) => {
      const found = describeFinding(unit);
      return [indent(`${unit.session} at ${unit.request}  ${unit.title}`), ...(found ? [indent(indent(found))] : [])];
    }),
    '',
  ]);
}

/** Why there is no task, from the units that got furthest, and what to do next. */
export function describeNoTask(report: MiningReport): string {
  if (report.untried > 0) return 'There is no task yet. `cutpoint mine` tries the units that are left.';
  const [unit] = buildFunnel(report).at(-1)?.rejected ?? [];
  if (!unit) return 'No task was found, since no agent did any work in these sessions. Name other logs.';
  const { session, request, reason } = unit;
  return `No task was found. Request ${request} of ${session} got furthest. ${reason}\n${describeRemedy(unit)}`;
}

export const taskLines = ({ tasks }: MiningReport): string[] =>
  table(tasks.map(({ id, session, request, status, title }) => [id, `${session} at ${request}`, status, title]));

export function cardLines({ id, title, status, instruction, items, tests, mined, edited }: ReviewCard): string[] {
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', heading, ...lines.map((line) => indent(line))] : [];
  const controls = mined.controls.map(({ label, shouldPass, runs, failed }) => [
    label,
    `${shouldPass ? 'passes' : `fails ${listSome(failed, 3)}`}, in ${count(runs, 'run')}`,
  ]);
  const missed = mined.nearMisses.flatMap(({ path, line, caught }) => (caught ? [] : `Missed: ${path}:${line}`));
  return [
    `${id}  ${title}  (${status})`,
    ...section('Asked', [instruction]),
    ...section('Items', table(items.map((item) => [item.id, item.source, describeItem(item)]))),
    ...section('Hidden tests', tests),
    ...section(
      'Left out as unfair',
      mined.dropped.map(({ test, reason, inPart }) => `${oneLine(test)}${inPart ? ', in part' : ''}: ${reason}`),
    ),
    ...section(edited ? 'Controls, before it was edited' : 'Controls', table(controls)),
    ...section('Strength', [describeStrength(mined), ...missed]),
    ...section('Concerns', mined.concerns),
  ];
}
