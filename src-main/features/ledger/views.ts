// Read-only views of the ledger's current state, mostly for the administrator. None reads the table of token hashes.
import { recordFromKeys } from '../../lib/collections';
import { sum } from '../../lib/statistics';
import type { Library } from '../../platform/library/library';
import { findAuthorization, findWork } from './dispatch';
import { readIdeaThread, readRecordTitle } from './history';
import { readPackageSnapshot } from './leases';
import { createSuiteScorer, type LedgerLink, resolveLedgerLink, type SuiteScoreOutcome } from './links';
import { readStandings } from './progress';
import type { ReviewSubject } from './queue';
import type { LedgerAdminInput } from './shared/inputs';
import {
  type AgentIdentity,
  type IdeaThread,
  LEASE_CHECKS,
  LEDGER_ROLES,
  type LedgerEvidence,
  type LedgerPage,
  type LedgerRecord,
  type LedgerRole,
  type NoWork,
  type PackageView,
  type Standings,
} from './shared/records';
import { type LedgerReader, toLedgerPage } from './store';
import { readLastSeen } from './transactions';

type Waiting = LedgerAdminInput<'queue'>['waiting'];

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
export type ProjectCounts = Record<Exclude<Waiting, 'hold'> | Counted, number>;

function readCounts(records: LedgerReader, project: string): ProjectCounts {
  const count = (kind: Parameters<LedgerReader['count']>[0], clauses: string): number =>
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

export function listLedgerProjects(
  records: LedgerReader,
): (Pick<LedgerRecord<'project'>, 'id' | 'name' | 'state' | 'hold' | 'scripted' | 'created'> & ProjectCounts)[] {
  return records.all('project', 'TRUE ORDER BY seq DESC').map(({ id, name, state, hold, scripted, created }) => {
    return { id, name, state, hold, scripted, created, ...readCounts(records, id) };
  });
}

export interface ProjectOverview {
  project: LedgerRecord<'project'>;
  accountMaxLeases: number | null;
  counts: ProjectCounts;
  queued: Record<LedgerRole, number>;
  objectives: (LedgerRecord<'objective'> & Standings & { definition: LedgerRecord<'version'> })[];
  /** Every agent's name, by id. */
  names: Record<string, string>;
}

export function readProjectOverview(records: LedgerReader, given: string): ProjectOverview {
  const project = records.get('project', given);
  const objectives = records.all('objective', 'project = ? ORDER BY seq', project.id).map((objective) => {
    const definition = records.getVersion({ objective: objective.id, version: objective.version });
    return { ...objective, definition, ...readStandings(records, definition) };
  });
  const active = objectives.filter(({ state }) => state === 'active');
  const isQueued = `objective = ? AND role = ? AND state = 'queued'`;
  const queued = (role: LedgerRole): number => sum(active.map(({ id }) => records.count('task', isQueued, id, role)));
  return {
    project,
    accountMaxLeases: records.first('account', 'TRUE')?.maxLeases ?? null,
    counts: readCounts(records, project.id),
    queued: recordFromKeys(LEDGER_ROLES, queued),
    objectives,
    names: Object.fromEntries(records.all('agent').map(({ id, name }) => [id, name])),
  };
}

export type WaitingSubject = Pick<
  ReviewSubject,
  'id' | 'event' | 'created' | 'objective' | 'author' | 'state' | 'hold'
> & {
  title: string;
};

export function listWaitingSubjects(
  records: LedgerReader,
  { waiting, before, limit, ...input }: LedgerAdminInput<'queue'>,
): LedgerPage<WaitingSubject> {
  const project = records.get('project', input.project).id;
  const subjects = SUBJECTS.flatMap((kind): ReviewSubject[] => {
    const clauses = `project = ? AND ${WAITING[waiting][kind]} AND +event < ? ORDER BY seq DESC LIMIT ?`;
    return records.all(kind, clauses, project, before ?? Infinity, limit + 1);
  }).sort((a, b) => b.event - a.event);
  const { rows, next } = toLedgerPage(subjects, limit, ({ event }) => event);
  const queued = rows.map(({ id, event, created, objective, author, state, hold }) => {
    return { id, event, created, objective, author, state, hold, title: readRecordTitle(records, id) };
  });
  return { rows: queued, next };
}

export type LedgerAgentRow = LedgerRecord<'agent'> & {
  lastSeen: string | null;
  leases: number;
  projects: Record<string, LedgerRole[]>;
};

export function listLedgerAgents(records: LedgerReader): LedgerAgentRow[] {
  return records.all('agent', 'TRUE ORDER BY state, name').map((agent) => ({
    ...agent,
    lastSeen: readLastSeen(records, agent.id),
    leases: records.count('package', `state = 'leased' AND agent = ?`, agent.id),
    projects: Object.fromEntries(
      records
        .all('authorization', `agent = ? AND state = 'active'`, agent.id)
        .map(({ project, roles }) => [project, roles]),
    ),
  }));
}

export interface NoWorkDiagnosis {
  /** Null if a request would get a lease. */
  noWork: NoWork | null;
  checks: { check: number; text: string; state: 'passes' | 'fails' | 'not-reached' }[];
  /** Only a hint: whether the agent can reach the server is not known here. */
  lastSeen: string | null;
}

export function diagnoseNoWork(
  records: LedgerReader,
  { role, objective, ...input }: LedgerAdminInput<'why'>,
): NoWorkDiagnosis {
  const agent = records.get('agent', input.agent);
  const project = records.get('project', input.project);
  const found = findWork(records, { agent, project, role, objective });
  const noWork = 'check' in found ? found : null;
  const stateAt = (check: number): NoWorkDiagnosis['checks'][number]['state'] => {
    if (!noWork || check < noWork.check) return 'passes';
    return check === noWork.check ? 'fails' : 'not-reached';
  };
  const checks = LEASE_CHECKS.map((text, index) => ({ check: index + 1, text, state: stateAt(index + 1) }));
  return { noWork, checks, lastSeen: readLastSeen(records, agent.id) };
}

export type AttachedSession = LedgerLink | { package: string; waits: string } | null;

function findAttachedSession(records: LedgerReader, library: Library, pkg: string): AttachedSession {
  const { session, waits } = records.first('attachment', 'package = ?', pkg) ?? {};
  if (session) return resolveLedgerLink(library, 'session', session);
  return waits ? { package: pkg, waits } : null;
}

export const readPackageView = (records: LedgerReader, pkg: LedgerRecord<'package'>): PackageView => ({
  package: pkg,
  snapshot: readPackageSnapshot(records, pkg.id),
  renewals: records.all('renewal', 'package = ? ORDER BY seq', pkg.id),
});

export function readLinkedPackage(
  records: LedgerReader,
  id: string,
  library: Library,
): PackageView & { session: AttachedSession } {
  return {
    ...readPackageView(records, records.get('package', id)),
    session: findAttachedSession(records, library, id),
  };
}

export interface LinkedThread extends Omit<IdeaThread, 'results'> {
  results: (Omit<LedgerRecord<'result'>, 'evidence' | 'trials'> & {
    unit: string;
    /** `suite` is that setup's score in the library today, to compare with the agent's figure. */
    trials: (LedgerRecord<'result'>['trials'][number] & { suite: SuiteScoreOutcome | null })[];
    evidence: (LedgerEvidence & { link: LedgerLink | null })[];
    session: AttachedSession;
  })[];
}

export function readLinkedThread(records: LedgerReader, id: string, library: Library): LinkedThread {
  const thread = readIdeaThread(records, id);
  const results = thread.results.map((result) => {
    const definition = records.getVersion(result);
    const score = createSuiteScorer(library, definition);
    const scoreSetup = (setup: string | null): SuiteScoreOutcome =>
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
        link: kind === 'note' || kind === 'url' ? null : resolveLedgerLink(library, kind, value),
      })),
      session: findAttachedSession(records, library, result.package),
    };
  });
  return { ...thread, results };
}

export function readAgentIdentity(records: LedgerReader, agent: LedgerRecord<'agent'>): AgentIdentity {
  const projects = records.all('project').flatMap(({ id, name, state }) => {
    const roles = findAuthorization(records, agent.id, id)?.roles;
    return roles ? { id, name, state, roles, objectives: records.all('objective', 'project = ?', id) } : [];
  });
  const { id, name, tokenExpires } = agent;
  const leases = records.all('package', `state = 'leased' AND agent = ?`, id);
  return { agent: { id, name, tokenExpires }, projects, leases };
}
