// The research ledger's records. An absent value is null, never undefined, so that a change can record its removal.
import { z } from 'zod';

export const LEDGER_ROLES = ['proposer', 'experimenter', 'reviewer', 'integrator'] as const;
export const PROJECT_STATES = ['active', 'paused', 'archived'] as const;
export const PACKAGE_STATES = ['leased', 'completed', 'released', 'expired'] as const;
export const REVIEW_DECISIONS = ['approve', 'reject', 'request-changes'] as const;
export const ADOPTION_OUTCOMES = [
  'submitted',
  'adopted',
  'partially-adopted',
  'declined',
  'withdrawn',
  'superseded',
  'unknown',
] as const;
export const EVENT_OUTCOMES = ['ok', 'denied', 'conflict', 'invalid'] as const;
export const SUITE_SCORES = ['isr', 'csr', 'request', 'context'] as const;
export const LINK_KINDS = ['rollout', 'audit', 'study'] as const;
const HYPOTHESIS_STATES = ['proposed', 'approved', 'rejected', 'changes-requested', 'tested'] as const;
const RESULT_STATES = ['submitted', 'accepted', 'rejected', 'changes-requested', 'failed'] as const;

/** A contribution's status. A result that waits for review is `unreviewed`, as `submitted` is also an outcome. */
export const CONTRIBUTION_STATUSES = [
  ...HYPOTHESIS_STATES,
  ...(['unreviewed', 'accepted', 'failed', 'reviewed', 'released', 'expired', 'not-reported'] as const),
  ...ADOPTION_OUTCOMES,
] as const;

/** The actors that are not agents. */
export const BUILT_IN_ACTORS = { administrator: 'administrator', ledger: 'ledger', anonymous: 'anonymous' } as const;

export const LedgerRole = z.enum(LEDGER_ROLES);
export type LedgerRole = z.infer<typeof LedgerRole>;
export type AdoptionOutcome = (typeof ADOPTION_OUTCOMES)[number];
export type LedgerDecision = (typeof REVIEW_DECISIONS)[number];

/** The operation that completes a role's package. */
export const COMPLETED_BY = {
  proposer: 'propose',
  experimenter: 'submit',
  reviewer: 'review',
  integrator: 'integrate',
} as const;

const text = z.string();
const nullableText = text.nullable();
const Time = text.describe('ISO 8601, in UTC');
const Author = text.describe('An agent’s id, or `administrator`');
const Hold = nullableText.describe('Why it is on hold, if it is');
export const ReviewGate = z.enum(['required', 'off']);

const RecordStamp = z.object({ id: text, created: Time, event: z.int().describe('The audit event that made it') });
export type RecordStamp = z.infer<typeof RecordStamp>;
const InProject = RecordStamp.extend({ project: text });
const InObjective = InProject.extend({ objective: text });
const InVersion = InObjective.extend({ version: z.int().describe('The objective’s version, from 1') });

const Account = RecordStamp.extend({ maxLeases: z.int().nullable() });

const Project = RecordStamp.extend({
  name: text,
  state: z.enum(PROJECT_STATES),
  hold: Hold,
  context: text,
  roles: z.array(LedgerRole),
  hypothesisGate: ReviewGate,
  resultGate: ReviewGate,
  reviewInstructions: text,
  leaseMinutes: z.number(),
  maxLeases: z.int().nullable(),
  maxPackages: z.int().nullable(),
  maxOpenHypotheses: z.int(),
  intervals: z.partialRecord(LedgerRole, z.number()),
  scripted: z.boolean(),
});

const Objective = InProject.extend({ name: text, version: z.int(), state: z.enum(PROJECT_STATES), hold: Hold });

export const ObjectiveDefinition = z.object({
  metric: text,
  unit: text,
  direction: z.enum(['higher', 'lower']).describe('Which way is better'),
  procedure: text.describe('How to measure it'),
  constraints: z.array(text),
  suite: nullableText.describe('The suite whose score is the metric, if it is one'),
  score: z.enum(SUITE_SCORES).nullable(),
});
export type ObjectiveDefinition = z.infer<typeof ObjectiveDefinition>;

/** A suite's score is a fraction. Any other metric can have any value. */
export const isMetricValue = ({ score }: ObjectiveDefinition, value: number): boolean =>
  score === null || (value >= 0 && value <= 1);

const Version = InVersion.extend(ObjectiveDefinition.shape);

/** The newest one of a version is its canonical baseline. */
export const Baseline = InVersion.extend({ value: z.number().nullable(), note: text });

const Agent = RecordStamp.extend({
  name: text,
  state: z.enum(['active', 'revoked']),
  tokenIssued: Time.nullable(),
  tokenExpires: Time.nullable(),
});

const Authorization = InProject.extend({
  agent: text,
  roles: z.array(LedgerRole),
  state: z.enum(['active', 'revoked']),
});

/** One piece of work in the queue, unrelated to eval tasks. */
const Task = InObjective.extend({
  role: LedgerRole,
  state: z.enum(['queued', 'leased', 'done']),
  /** The hypothesis or result that it is about. A call for new hypotheses has none. */
  subject: nullableText,
  /** The subject's author, who may not lease its review. */
  author: nullableText,
  /** Null if it takes the version that is current when it is leased. */
  version: z.int().nullable(),
  held: z.boolean(),
  package: nullableText,
});

export const WorkPackage = InVersion.extend({
  agent: text,
  role: LedgerRole,
  state: z.enum(PACKAGE_STATES),
  tasks: z.array(text),
  title: text,
  expires: Time,
  ended: Time.nullable(),
  endEvent: z.int().nullable(),
  reason: nullableText.describe('Why it was released'),
  produced: nullableText.describe('The hypothesis, result, review or change set that completed it'),
});

const Renewal = InProject.extend({ package: text, expires: Time });

export const Hypothesis = InVersion.extend({
  author: Author,
  package: nullableText,
  state: z.enum(HYPOTHESIS_STATES),
  title: text,
  rationale: text,
  hold: Hold,
  revises: nullableText.describe('The hypothesis whose requested changes it answers'),
  answeredBy: nullableText,
});

const LedgerTrial = z.object({
  candidate: z.number(),
  baseline: z.number().nullable().describe('This trial’s own baseline, never the canonical one'),
  conditions: text,
  setup: nullableText,
  time: Time,
});
export type LedgerTrial = z.infer<typeof LedgerTrial>;

const LedgerEvidence = z.object({ kind: z.enum(['note', 'url', ...LINK_KINDS]), value: text });
export type LedgerEvidence = z.infer<typeof LedgerEvidence>;

export const LedgerResult = InVersion.extend({
  author: Author,
  package: text,
  hypothesis: text,
  state: z.enum(RESULT_STATES).describe('`accepted` is good evidence. It never means adopted'),
  summary: text,
  failure: nullableText,
  value: z.number().nullable().describe('The mean of its trials’ candidates'),
  trials: z.array(LedgerTrial),
  evidence: z.array(LedgerEvidence),
  hold: Hold,
  revises: nullableText.describe('The result whose requested changes it answers'),
  answeredBy: nullableText,
  acceptedEvent: z.int().nullable(),
  changeSet: nullableText,
});

export const LedgerReview = InVersion.extend({
  author: text.describe('An agent’s id, `administrator`, or `ledger` for a gate that was off'),
  package: nullableText,
  subject: text,
  decision: z.enum(REVIEW_DECISIONS),
  reason: text,
});

export const ChangeSet = InVersion.extend({
  author: Author,
  package: text,
  results: z.array(text),
  reference: text,
  summary: text,
  outcome: z
    .enum(ADOPTION_OUTCOMES)
    .nullable()
    .describe('That of the newest report, as corrected. Null means not reported'),
});

export const OutcomeReport = InProject.extend({
  author: Author,
  changeSet: text,
  outcome: z.enum(ADOPTION_OUTCOMES),
  reason: text,
  corrects: nullableText,
});

const Candidate = z.object({ result: text, value: z.number() });

export const Standings = z.object({
  baseline: z.number().nullable().describe('The canonical baseline. Null means missing, not zero'),
  latest: Candidate.nullable().describe('The result that was accepted last'),
  best: Candidate.nullable().describe('The best accepted result. A tie goes to the one accepted earlier'),
  trials: z.int().describe('How many trials were measured, accepted or not'),
});
export type Standings = z.infer<typeof Standings>;

export const PackageSnapshot = z
  .object({
    completeWith: z.enum(Object.values(COMPLETED_BY)).describe('The operation that completes the package'),
    project: z.object({ id: text, name: text, context: text }),
    objective: ObjectiveDefinition.extend({ id: text, name: text, version: z.int() }),
    progress: Standings,
    reviewInstructions: text,
    tasks: z.array(
      z.object({
        id: text,
        subject: nullableText.describe('The id of the hypothesis or result to work on'),
        hypothesis: Hypothesis.nullable(),
        result: LedgerResult.nullable(),
        review: LedgerReview.nullable().describe('The subject’s review. If it requests changes, answer it'),
      }),
    ),
    recent: z.array(Hypothesis.pick({ id: true, title: true, state: true })).describe('The newest hypotheses'),
  })
  .describe('The context snapshot: what was true when the package was leased. It never changes');
export type PackageSnapshot = z.infer<typeof PackageSnapshot>;

const Snapshot = InProject.extend({ package: text, brief: PackageSnapshot });

/** Only the administrator sees it. `waits` says why the log is not imported yet. */
const Attachment = InProject.extend({ package: text, agent: text, session: nullableText, waits: nullableText });

export const LEDGER_RECORDS = {
  account: Account,
  project: Project,
  objective: Objective,
  version: Version,
  baseline: Baseline,
  agent: Agent,
  authorization: Authorization,
  task: Task,
  package: WorkPackage,
  snapshot: Snapshot,
  renewal: Renewal,
  hypothesis: Hypothesis,
  result: LedgerResult,
  review: LedgerReview,
  'change-set': ChangeSet,
  outcome: OutcomeReport,
  attachment: Attachment,
};
export type RecordKind = keyof typeof LEDGER_RECORDS;
export type LedgerRecord<K extends RecordKind> = z.infer<(typeof LEDGER_RECORDS)[K]>;
export const RECORD_KINDS = Object.keys(LEDGER_RECORDS) as [RecordKind, ...RecordKind[]];

/** A request, and how it ended. */
export interface LedgerEvent {
  seq: number;
  time: string;
  request: string;
  actor: string;
  operation: string;
  project: string | null;
  target: string | null;
  outcome: (typeof EVENT_OUTCOMES)[number];
  /** A refusal's code, `no-work`, or `repeated` for a request that got its first reply again. */
  code: string | null;
  message: string | null;
}

/** What a successful request did to one record. `fields` holds all of a new record, or those that changed. */
export interface PublicChange {
  seq: number;
  event: number;
  project: string | null;
  kind: RecordKind;
  id: string;
  action: 'create' | 'update';
  fields: Record<string, unknown>;
}

export const NoWork = z.object({
  check: z.int().describe('The first that fails: 1 project, 2 identity and role, 3 the queue, 4 limits'),
  code: z.enum([
    'project-inactive',
    'no-objective',
    'no-context',
    'agent-inactive',
    'not-authorized',
    'role-not-assigned',
    'role-disabled',
    'on-hold',
    'gate-waiting',
    'enough-hypotheses',
    'own-work',
    'all-leased',
    'nothing-queued',
    'project-limit',
    'budget-spent',
    'account-limit',
    'too-soon',
  ]),
  reason: text,
});
export type NoWork = z.infer<typeof NoWork>;

export const LEASE_CHECKS = [
  'The project and an objective are active, and the context is saved',
  'The identity and authorization are active, and the role is assigned and enabled',
  'There is work at this stage, with no gate waiting and no hold',
  'The limits allow a lease',
] as const;

export const Contribution = z.object({
  id: text.describe('A hypothesis, result, review, change set, or a package that came to nothing'),
  event: z.int(),
  time: Time,
  objective: text,
  author: Author,
  role: LedgerRole,
  outcome: z.enum(CONTRIBUTION_STATUSES),
  title: text,
});
export type Contribution = z.infer<typeof Contribution>;

/** One idea, from proposal to outcome. */
export const IdeaThread = z.object({
  hypotheses: z.array(Hypothesis),
  results: z.array(LedgerResult),
  reviews: z.array(LedgerReview),
  changeSets: z.array(ChangeSet),
  outcomes: z.array(OutcomeReport),
});
export type IdeaThread = z.infer<typeof IdeaThread>;

/** What `whoami` returns. */
export const AgentIdentity = z.object({
  agent: Agent.pick({ id: true, name: true, tokenExpires: true }),
  projects: z.array(
    Project.pick({ id: true, name: true, state: true, roles: true }).extend({ objectives: z.array(Objective) }),
  ),
  leases: z.array(WorkPackage),
});
export type AgentIdentity = z.infer<typeof AgentIdentity>;

export const PackageView = z.object({ package: WorkPackage, snapshot: PackageSnapshot, renewals: z.array(Renewal) });
export type PackageView = z.infer<typeof PackageView>;

const LISTED = {
  id: true,
  created: true,
  author: true,
  state: true,
  value: true,
  trials: true,
  changeSet: true,
} as const;
/** A result in an objective's progress, with its hypothesis's title and its change set's outcome. */
export const MeasuredResult = LedgerResult.pick(LISTED).extend({ title: text, outcome: ChangeSet.shape.outcome });
export type MeasuredResult = z.infer<typeof MeasuredResult>;

/** Newest first. `next` goes in `before` for the following page. */
export interface LedgerPage<Row> {
  rows: Row[];
  next: number | null;
}
