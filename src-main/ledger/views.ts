// Read-only views of the ledger's current state, mostly for the administrator. None reads the table of token hashes.
import {
  type AgentIdentity,
  CHECKS,
  type Evidence,
  type NoWork,
  type PackageView,
  type Page,
  type Role,
  ROLES,
  type Standings,
  type Stored,
  type Thread,
} from '../model/ledger';
import type { AdminInput } from '../model/ledger/inputs';
import type { Library } from '../platform/library/library';
import { authorizationOf, findWork } from './dispatch';
import { threadOf, titleOf } from './history';
import { lastSeen } from './journal';
import { snapshotOf } from './leases';
import { type Link, linkTo, type Scored, suiteScore } from './links';
import { standingsOf } from './progress';
import type { Subject } from './queue';
import { pageOf, type Records } from './records';

type Waiting = AdminInput<'queue'>['waiting'];

const UNANSWERED = `state = 'changes-requested' AND answeredBy IS NULL`;
const WAITING: Record<Waiting, Record<'hypothesis' | 'result', string>> = {
  review: { hypothesis: `state = 'proposed'`, result: `state = 'submitted'` },
  changes: { hypothesis: UNANSWERED, result: UNANSWERED },
  integration: { hypothesis: 'FALSE', result: `state = 'accepted' AND changeSet IS NULL AND +hold IS NULL` },
  hold: { hypothesis: 'hold IS NOT NULL', result: 'hold IS NOT NULL' },
};
const SUBJECTS = ['hypothesis', 'result'] as const;

type Counted =
  'held' | 'objectives' | 'authorizations' | 'leases' | 'unresolved' | 'accepted' | 'adopted' | 'unreported';
export type Counts = Record<Exclude<Waiting, 'hold'> | Counted, number>;

function readCounts(records: Records, project: string): Counts {
  const count = (kind: Parameters<Records['count']>[0], clauses: string): number =>
    records.count(kind, `project = ? AND ${clauses}`, project);
  const waiting = (on: Waiting): number =>
    count('hypothesis', WAITING[on].hypothesis) + count('result', WAITING[on].result);
  return {
    objectives: count('objective', `state = 'active'`),
    authorizations: count('authorization', `state = 'active'`),
    leases: count('package', `state = 'leased'`),
    review: waiting('review'),
    changes: waiting('changes'),
    integration: waiting('integration'),
    held: waiting('hold'),
    unresolved: count('result', WAITING.review.result) + count('result', UNANSWERED),
    accepted: count('result', `state = 'accepted'`),
    adopted: count('change-set', `outcome = 'adopted'`),
    unreported: count('change-set', 'outcome IS NULL'),
  };
}

export function listProjects(
  records: Records,
): (Pick<Stored<'project'>, 'id' | 'name' | 'state' | 'hold' | 'scripted' | 'created'> & Counts)[] {
  return records.all('project', 'TRUE ORDER BY seq DESC').map(({ id, name, state, hold, scripted, created }) => {
    return { id, name, state, hold, scripted, created, ...readCounts(records, id) };
  });
}

export interface Overview {
  project: Stored<'project'>;
  accountMaxLeases: number | null;
  counts: Counts;
  queued: Record<Role, number>;
  objectives: (Stored<'objective'> & Standings & { definition: Stored<'version'> })[];
  /** Every agent's name, by id. */
  names: Record<string, string>;
}

export function overviewOf(records: Records, given: string): Overview {
  const project = records.get('project', given);
  const objectives = records.all('objective', 'project = ? ORDER BY seq', project.id).map((objective) => {
    const definition = records.versionOf({ objective: objective.id, version: objective.version });
    return { ...objective, definition, ...standingsOf(records, definition) };
  });
  const active = objectives.filter(({ state }) => state === 'active');
  const isQueued = `objective = ? AND role = ? AND state = 'queued'`;
  const queued = (role: Role): number =>
    active.reduce((sum, { id }) => sum + records.count('task', isQueued, id, role), 0);
  return {
    project,
    accountMaxLeases: records.first('account', 'TRUE')?.maxLeases ?? null,
    counts: readCounts(records, project.id),
    queued: Object.fromEntries(ROLES.map((role) => [role, queued(role)])) as Record<Role, number>,
    objectives,
    names: Object.fromEntries(records.all('agent').map(({ id, name }) => [id, name])),
  };
}

export type Queued = Pick<Subject, 'id' | 'event' | 'created' | 'objective' | 'author' | 'state' | 'hold'> & {
  title: string;
};

export function listWaiting(records: Records, { waiting, before, limit, ...input }: AdminInput<'queue'>): Page<Queued> {
  const project = records.get('project', input.project).id;
  const subjects = SUBJECTS.flatMap((kind): Subject[] => {
    const clauses = `project = ? AND ${WAITING[waiting][kind]} AND +event < ? ORDER BY seq DESC LIMIT ?`;
    return records.all(kind, clauses, project, before ?? Infinity, limit + 1);
  }).sort((a, b) => b.event - a.event);
  const { rows, next } = pageOf(subjects, limit, ({ event }) => event);
  const queued = rows.map(({ id, event, created, objective, author, state, hold }) => {
    return { id, event, created, objective, author, state, hold, title: titleOf(records, id) };
  });
  return { rows: queued, next };
}

export type AgentRow = Stored<'agent'> & { lastSeen: string | null; leases: number; projects: Record<string, Role[]> };

export function listAgents(records: Records): AgentRow[] {
  return records.all('agent', 'TRUE ORDER BY state, name').map((agent) => ({
    ...agent,
    lastSeen: lastSeen(records, agent.id),
    leases: records.count('package', `state = 'leased' AND agent = ?`, agent.id),
    projects: Object.fromEntries(
      records
        .all('authorization', `agent = ? AND state = 'active'`, agent.id)
        .map(({ project, roles }) => [project, roles]),
    ),
  }));
}

export interface Diagnosis {
  /** Null if a request would get a lease. */
  noWork: NoWork | null;
  checks: { check: number; text: string; state: 'passes' | 'fails' | 'not-reached' }[];
  /** Only a hint: whether the agent can reach the server is not known here. */
  lastSeen: string | null;
}

export function diagnose(records: Records, { role, objective, ...input }: AdminInput<'why'>): Diagnosis {
  const agent = records.get('agent', input.agent);
  const project = records.get('project', input.project);
  const found = findWork(records, { agent, project, role, objective });
  const noWork = 'check' in found ? found : null;
  const stateAt = (check: number): Diagnosis['checks'][number]['state'] => {
    if (!noWork || check < noWork.check) return 'passes';
    return check === noWork.check ? 'fails' : 'not-reached';
  };
  const checks = CHECKS.map((text, index) => ({ check: index + 1, text, state: stateAt(index + 1) }));
  return { noWork, checks, lastSeen: lastSeen(records, agent.id) };
}

export type Attached = Link | { package: string; waits: string } | null;

function findAttachedSession(records: Records, library: Library, pkg: string): Attached {
  const { session, waits } = records.first('attachment', 'package = ?', pkg) ?? {};
  if (session) return linkTo(library, 'session', session);
  return waits ? { package: pkg, waits } : null;
}

export const packageView = (records: Records, pkg: Stored<'package'>): PackageView => ({
  package: pkg,
  snapshot: snapshotOf(records, pkg.id),
  renewals: records.all('renewal', 'package = ? ORDER BY seq', pkg.id),
});

export function linkedPackage(records: Records, id: string, library: Library): PackageView & { session: Attached } {
  return { ...packageView(records, records.get('package', id)), session: findAttachedSession(records, library, id) };
}

export interface LinkedThread extends Omit<Thread, 'results'> {
  results: (Omit<Stored<'result'>, 'evidence' | 'trials'> & {
    unit: string;
    /** `suite` is that setup's score in the library today, to compare with the agent's figure. */
    trials: (Stored<'result'>['trials'][number] & { suite: Scored | null })[];
    evidence: (Evidence & { link: Link | null })[];
    session: Attached;
  })[];
}

export function linkedThread(records: Records, id: string, library: Library): LinkedThread {
  const thread = threadOf(records, id);
  const results = thread.results.map((result) => {
    const definition = records.versionOf(result);
    const score = suiteScore(library, definition);
    const scoreSetup = (setup: string | null): Scored =>
      setup === null ? { problem: 'The trial names no setup.' } : score(setup);
    return {
      ...result,
      unit: definition.unit,
      trials: result.trials.map((trial) => ({
        ...trial,
        suite: definition.suite === null ? null : scoreSetup(trial.setup),
      })),
      evidence: result.evidence.map(({ kind, value }) => ({
        kind,
        value,
        link: kind === 'note' || kind === 'url' ? null : linkTo(library, kind, value),
      })),
      session: findAttachedSession(records, library, result.package),
    };
  });
  return { ...thread, results };
}

export function identityOf(records: Records, agent: Stored<'agent'>): AgentIdentity {
  const projects = records.all('project').flatMap(({ id, name, state }) => {
    const roles = authorizationOf(records, agent.id, id)?.roles;
    return roles ? { id, name, state, roles, objectives: records.all('objective', 'project = ?', id) } : [];
  });
  const { id, name, tokenExpires } = agent;
  const leases = records.all('package', `state = 'leased' AND agent = ?`, id);
  return { agent: { id, name, tokenExpires }, projects, leases };
}
