// What the administrator sees of the present. No view reads the table of token hashes.
import {
  type Brief,
  CHECKS,
  type Evidence,
  type NoWork,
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

export type Counts = Record<
  | Exclude<Waiting, 'hold'>
  | 'held'
  | 'objectives'
  | 'authorizations'
  | 'leases'
  | 'unresolved'
  | 'accepted'
  | 'adopted'
  | 'unreported',
  number
>;

function countsOf(records: Records, project: string): Counts {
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
  return records.all('project', 'TRUE ORDER BY seq DESC').map(({ id, name, state, hold, scripted, created }) => ({
    id,
    name,
    state,
    hold,
    scripted,
    created,
    ...countsOf(records, id),
  }));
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
  const queued = (role: Role): number =>
    objectives
      .filter(({ state }) => state === 'active')
      .reduce(
        (sum, { id }) => sum + records.count('task', `objective = ? AND role = ? AND state = 'queued'`, id, role),
        0,
      );
  return {
    project,
    accountMaxLeases: records.first('account', 'TRUE')?.maxLeases ?? null,
    counts: countsOf(records, project.id),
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
  const subjects = SUBJECTS.flatMap((kind): Subject[] =>
    records.all(
      kind,
      `project = ? AND ${WAITING[waiting][kind]} AND +event < ? ORDER BY seq DESC LIMIT ?`,
      project,
      before ?? Infinity,
      limit + 1,
    ),
  );
  const { rows, next } = pageOf(
    subjects.sort((a, b) => b.event - a.event),
    limit,
    ({ event }) => event,
  );
  return {
    rows: rows.map(({ id, event, created, objective, author, state, hold }) => ({
      id,
      event,
      created,
      objective,
      author,
      state,
      hold,
      title: titleOf(records, id),
    })),
    next,
  };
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
  /** Whether the agent reaches the server cannot be seen from here, so this is only a hint. */
  lastSeen: string | null;
}

export function diagnose(records: Records, { role, objective, ...input }: AdminInput<'why'>): Diagnosis {
  const agent = records.get('agent', input.agent);
  const project = records.get('project', input.project);
  const found = findWork(records, { agent, project, role, objective });
  const noWork = 'check' in found ? found : null;
  const failing = noWork?.check ?? Infinity;
  return {
    noWork,
    checks: CHECKS.map((text, index) => ({
      check: index + 1,
      text,
      state: index + 1 < failing ? 'passes' : index + 1 === failing ? 'fails' : 'not-reached',
    })),
    lastSeen: lastSeen(records, agent.id),
  };
}

export type Attached = Link | { package: string; waits: string } | null;

function sessionOf(records: Records, library: Library, pkg: string): Attached {
  const { session, waits } = records.first('attachment', 'package = ?', pkg) ?? {};
  return session ? linkTo(library, 'session', session) : waits ? { package: pkg, waits } : null;
}

export interface PackageView {
  package: Stored<'package'>;
  snapshot: Brief;
  renewals: Stored<'renewal'>[];
}

export const packageView = (records: Records, pkg: Stored<'package'>): PackageView => ({
  package: pkg,
  snapshot: snapshotOf(records, pkg.id),
  renewals: records.all('renewal', 'package = ? ORDER BY seq', pkg.id),
});

export function linkedPackage(records: Records, id: string, library: Library): PackageView & { session: Attached } {
  return { ...packageView(records, records.get('package', id)), session: sessionOf(records, library, id) };
}

export interface LinkedThread extends Omit<Thread, 'results'> {
  results: (Omit<Stored<'result'>, 'evidence' | 'trials'> & {
    unit: string;
    /** `suite` is what the library gives that setup today, to set against the agent's figure. */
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
    return {
      ...result,
      unit: definition.unit,
      trials: result.trials.map((trial) => ({
        ...trial,
        suite:
          definition.suite === null
            ? null
            : trial.setup === null
              ? { problem: 'The trial names no setup.' }
              : score(trial.setup),
      })),
      evidence: result.evidence.map(({ kind, value }) => ({
        kind,
        value,
        link: kind === 'note' || kind === 'url' ? null : linkTo(library, kind, value),
      })),
      session: sessionOf(records, library, result.package),
    };
  });
  return { ...thread, results };
}

export function identityOf(
  records: Records,
  { id, name, tokenExpires }: Stored<'agent'>,
): {
  agent: Pick<Stored<'agent'>, 'id' | 'name' | 'tokenExpires'>;
  projects: (Pick<Stored<'project'>, 'id' | 'name' | 'state' | 'roles'> & { objectives: Stored<'objective'>[] })[];
  leases: Stored<'package'>[];
} {
  const projects = records.all('project').flatMap((project) => {
    const roles = authorizationOf(records, id, project.id)?.roles;
    return roles
      ? {
          id: project.id,
          name: project.name,
          state: project.state,
          roles,
          objectives: records.all('objective', 'project = ?', project.id),
        }
      : [];
  });
  return {
    agent: { id, name, tokenExpires },
    projects,
    leases: records.all('package', `state = 'leased' AND agent = ?`, id),
  };
}
