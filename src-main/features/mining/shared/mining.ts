// What mining says before, during and after a run.
import { sum } from '../../../lib/statistics';
import { count } from '../../../lib/words';
import type { Item } from '../../grading/shared/rubric';
import type { MiningRecord } from '../../tasks/shared/mined';
import type { TaskStatus } from '../../tasks/shared/task';
import { REJECTIONS, type RejectionKind } from './rejections';

export const MINING_JOB = 'Mining tasks';

/** In runs of an agent. */
export const DEFAULT_BUDGET = 10;

export interface UnitKey {
  session: string;
  request: number;
}

export interface ProjectPlan {
  /** Its folder, which names its saved defaults. */
  project: string;
  name: string;
  sessions: number;
  /** The work units that would be tried. */
  units: number;
  /** The commands of its best unit. Each other unit gets those that its own files call for. */
  setup?: string;
  tests: string[];
  checks: string[];
}

/** The most that a setup would be used. */
export interface AgentPlan {
  role: 'author' | 'solver';
  setup: string;
  runs: number;
  /** Its time limit, over all those runs. */
  minutes: number;
  hosts: string[];
}

/** What a run would do. Making it runs nothing and sends nothing. */
export interface MiningPlan {
  /** Their library ids, which a run takes as its `paths` without importing them again. */
  sessions: string[];
  /** All work units, and those of them that were not mined before and may give a task. */
  units: number;
  untried: number;
  projects: ProjectPlan[];
  /** The hosts that set-up commands can reach. Tests have no network. */
  hosts: string[];
  agents: AgentPlan[];
  /** The LLMs that would be sent conversations and deliveries. */
  models: string[];
  warnings: string[];
}

export interface RejectedUnit extends UnitKey {
  title: string;
  kind: RejectionKind;
  /** In plain words, with what was found. */
  reason: string;
  /** The task, if it was rejected in review. */
  task?: string;
}

export interface MinedTaskSummary extends UnitKey {
  id: string;
  title: string;
  status: TaskStatus;
}

export interface MiningReport {
  /** Null if there is no task yet. */
  suite: string | null;
  /** Best first. */
  tasks: MinedTaskSummary[];
  rejected: RejectedUnit[];
  /** The units that are yet to be tried. */
  untried: number;
  warnings: string[];
}

/** All that a reviewer needs to decide on a mined task. */
export interface ReviewCard extends MinedTaskSummary {
  /** As the agent gets it, in Markdown. */
  instruction: string;
  items: Item[];
  /** The paths of the hidden tests. */
  tests: string[];
  mined: MiningRecord;
  /** The task was edited after it was validated, so approving it checks and calibrates it again. */
  edited: boolean;
}

export interface FunnelStage {
  kind: RejectionKind;
  rejected: RejectedUnit[];
  /** The units that got past it. */
  left: number;
}

/** The reasons that occur, in the order of the gates. */
export function buildFunnel({ tasks, rejected }: Pick<MiningReport, 'tasks' | 'rejected'>): FunnelStage[] {
  let left = tasks.length + rejected.length;
  return (Object.keys(REJECTIONS) as RejectionKind[]).flatMap((kind) => {
    const own = rejected.filter((unit) => unit.kind === kind);
    left -= own.length;
    return own.length > 0 ? { kind, rejected: own, left } : [];
  });
}

/** A reason without its label, for a list that has the label as its heading. */
export const describeFinding = ({ kind, reason }: RejectedUnit): string =>
  reason.slice(`${REJECTIONS[kind].label}.`.length).trim();

export function describeStrength({ nearMisses }: MiningRecord): string {
  if (nearMisses.length === 0) return 'It has no near miss, which takes work with two or more changes of code.';
  return `The tests catch ${nearMisses.filter(({ caught }) => caught).length} of ${nearMisses.length} near misses.`;
}

export function describeItem({ text, check }: Item): string {
  if (check.kind === 'tests') return `${text} (${count([check.expect ?? []].flat().length, 'test')})`;
  return check.kind === 'command' ? `${text} (${check.run})` : text;
}

export const hasWork = ({ untried, agents }: MiningPlan): boolean => untried > 0 || agents.some(({ runs }) => runs > 0);

export function describeScope({ sessions, units, projects }: MiningPlan, limit?: number): string {
  const tried = sum(projects.map((project) => project.units));
  const until =
    limit !== undefined && limit < tried ? `, until there ${limit === 1 ? 'is' : 'are'} ${count(limit, 'task')}` : '';
  return `${count(sessions.length, 'session')} with ${count(units, 'work unit')}, of which ${tried || 'none'} will be tried${until}.`;
}

export const describeReach = ({ hosts }: MiningPlan): string =>
  hosts.length > 0
    ? 'Tests have no network. Set-up commands can reach only these hosts:'
    : 'Tests have no network, and nothing is installed.';

/** What would leave the machine, or cost money. */
export function describeSending({ agents, models }: MiningPlan): string[] {
  const uses = agents.map(({ role, setup, runs, minutes, hosts }) => {
    const job = role === 'author' ? 'writes checks' : 'solves tasks blind';
    const reach = hosts.length > 0 ? `It reads the projects, and reaches ${hosts.join(', ')}.` : 'It has no network.';
    return `${setup} ${job}, in at most ${count(runs, 'run')} and ${count(minutes, 'minute')}. ${reach}`;
  });
  return [
    ...uses,
    ...models.map(
      (name) => `The model ${name} is sent the conversation before each task's cut, and what it has to judge.`,
    ),
  ];
}
