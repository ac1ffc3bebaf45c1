// How plans, funnels and review cards are printed.
import { indent, table } from '../../../cli/terminal';
import { count, listSome, oneLine } from '../../../lib/words';
import {
  buildFunnel,
  describeItem,
  describeSending,
  describeStrength,
  type MiningPlan,
  type MiningReport,
  type ReviewCard,
} from '../shared/mining';
import { REJECTIONS } from '../shared/rejections';

export function planLines(plan: MiningPlan): string[] {
  const { sessions, units, untried, projects, hosts } = plan;
  return [
    `${count(sessions.length, 'session')} with ${count(units, 'work unit')}, of which ${untried} will be tried.`,
    ...projects.flatMap(({ project, units: own, setup, tests, checks }) => [
      `${project}: ${count(own, 'unit')}, with commands such as`,
      ...[setup ?? [], tests, checks].flat().map((run) => indent(run)),
    ]),
    'All of it runs in the sandbox. Tests have no network, and set-up commands can reach only:',
    indent(hosts.join(', ')),
    ...describeSending(plan),
  ];
}

export function funnelLines(report: MiningReport): string[] {
  const { tasks, rejected, untried } = report;
  const stages = buildFunnel(report).map(({ kind, rejected: own, left }) => {
    const { label, remedy } = REJECTIONS[kind];
    return [left, `-${own.length}`, `${label}. ${remedy}`];
  });
  const approved = tasks.filter(({ status }) => status === 'approved').length;
  return [
    ...table([[tasks.length + rejected.length, '', 'work units'], ...stages]),
    `${count(tasks.length, 'validated task')}, ${approved} approved.${untried > 0 ? ` Not tried: ${count(untried, 'unit')}.` : ''}`,
  ];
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
