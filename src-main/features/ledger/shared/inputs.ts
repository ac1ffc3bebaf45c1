// What agents and the administrator send. The descriptions become the OpenAPI document, the tools and the flags' help.
import { z } from 'zod';
import { Base } from '../../../lib/precondition';
import { Name, Setup } from '../../agents/shared/setup';
import {
  ADOPTION_OUTCOMES,
  CONTRIBUTION_STATUSES,
  EVENT_OUTCOMES,
  LedgerRole,
  LINK_KINDS,
  PACKAGE_STATES,
  PROJECT_STATES,
  RECORD_KINDS,
  REVIEW_DECISIONS,
  ReviewGate,
  SUITE_SCORES,
} from './records';

export const MAX_LEDGER_BODY_BYTES = 1024 * 1024;
export const MAX_ATTACHMENT_BYTES = 64 * 1024 * 1024;
/** A field that may be this long can be given as a file on the command line. */
export const LONG_TEXT_LENGTH = 20_000;

const nonEmptyText = (maxLength: number): z.ZodString => z.string().trim().min(1, 'must not be empty').max(maxLength);
const id = (what: string): z.ZodString => nonEmptyText(200).describe(what);
const Reason = nonEmptyText(4000);
const LongText = z.string().max(LONG_TEXT_LENGTH).trim();
const DateOrTime = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  'must be a date or a time with its zone, as in 2030-01-31T09:00:00Z',
);

const project = id('The project’s id or name');
const objective = id('The objective’s id');
const agent = id('The agent’s id or name');
const version = z.int().min(1).optional().describe('The objective’s version (default: the current one)');

const PageInput = z.strictObject({
  limit: z.int().min(1).max(500).default(50).describe('The most rows to return'),
  before: z.int().min(0).optional().describe('The `next` of the page before'),
});
export type PageInput = z.infer<typeof PageInput>;

const period = {
  since: DateOrTime.optional().describe('From this time, or the start of this day in UTC'),
  until: DateOrTime.optional().describe('Up to this time, or the end of this day in UTC'),
};
const actorFilters = {
  objective: objective.optional(),
  agent: agent.optional(),
  role: LedgerRole.optional().describe('The role'),
};

export const ProgressInput = PageInput.extend({ objective, version });
export const ContributionsInput = PageInput.extend({
  project,
  ...actorFilters,
  outcome: z.enum(CONTRIBUTION_STATUSES).optional().describe('How the contribution stands'),
  ...period,
});
export const ThreadInput = z.strictObject({ id: id('The id of a hypothesis, result, review or change set') });
export const PackageInput = z.strictObject({ package: id('The package’s id') });

const Request = z.strictObject({
  requestId: z
    .string()
    .regex(/^[\w.:-]{1,128}$/, 'must be 1 to 128 letters, digits or . : _ -')
    .optional()
    .describe('A new id for each request, such as a UUID. Repeating a request with its id returns the first reply'),
});

const LeaseInput = z.strictObject({
  ...PackageInput.shape,
  leaseToken: id('The token that `lease` returned'),
  ...Request.shape,
});
export type LeaseInput = z.infer<typeof LeaseInput>;

const idea = {
  title: nonEmptyText(300).describe('The hypothesis in one sentence'),
  rationale: LongText.default('').describe('Why it should help, and how to test it'),
};
const verdict = {
  subject: id('The id of the hypothesis or result under review'),
  decision: z.enum(REVIEW_DECISIONS).describe('One review decides'),
  reason: Reason.describe('Why, or which changes are wanted'),
};
const report = {
  changeSet: id('The change set’s id'),
  outcome: z.enum(ADOPTION_OUTCOMES).describe('What the target project did with it'),
  reason: Reason.describe('How that is known'),
  corrects: id('The id of an earlier report that this one corrects').optional(),
};

const TrialInput = z.strictObject({
  candidate: z.number().describe('The metric with the change'),
  baseline: z.number().optional().describe('The metric without it, if this trial measured that'),
  conditions: z.string().max(2000).default('').describe('Seed, machine, commit and the like'),
  setup: Name.optional().describe('If the metric is a suite’s score, the setup that scored it'),
  time: DateOrTime.optional().describe('When it was measured (default: now)'),
});

const EvidenceInput = z.strictObject({
  kind: z.enum(['note', 'url', ...LINK_KINDS]),
  value: nonEmptyText(4000).describe('The note, the address, or the id in Cutpoint’s library. Nothing is fetched'),
});

/** No part may start with a dot, which rules out path traversal. */
const LogName = z
  .string()
  .max(500)
  .regex(/^[\w-][\w.@+-]{0,199}(\/[\w-][\w.@+-]{0,199}){0,7}$/, 'must be a relative name of letters, digits and . _ -');
const LogText = z.string().max(MAX_ATTACHMENT_BYTES);

/** The input of every operation of the agent router, by its name. */
export const AGENT_INPUTS = {
  whoami: z.strictObject({}),
  lease: z.strictObject({
    project,
    role: LedgerRole.describe('The role to work in'),
    objective: objective.optional().describe('Only work on this objective'),
    ...Request.shape,
  }),
  renew: LeaseInput,
  release: LeaseInput.extend({ reason: Reason.describe('Why the work was not done') }),
  propose: LeaseInput.extend(idea),
  submit: LeaseInput.extend({
    summary: nonEmptyText(LONG_TEXT_LENGTH).describe('What was done and found'),
    trials: z
      .array(TrialInput)
      .max(200)
      .default([])
      .describe('The measurements, as in [{"candidate": 90, "baseline": 97}]'),
    failure: Reason.optional().describe('Why nothing could be measured, in place of trials'),
    evidence: z.array(EvidenceInput).max(50).default([]).describe('As in [{"kind": "note", "value": "Tests pass"}]'),
  }),
  review: LeaseInput.extend(verdict),
  integrate: LeaseInput.extend({
    results: z
      .array(id('A result’s id'))
      .min(1)
      .max(100)
      .describe('Those of the package’s results that the change holds'),
    reference: nonEmptyText(2000).describe('Where the change is: a pull request, branch or commit'),
    summary: LongText.default('').describe('What the change does'),
  }),
  report: z.strictObject({ ...report, ...Request.shape }),
  attach: LeaseInput.extend({
    log: LogText.min(1).describe('The text of the session’s log, never its path'),
    name: LogName.default('session.jsonl').describe('The log’s file name'),
    companions: z
      .array(z.strictObject({ name: LogName, text: LogText }))
      .max(500)
      .default([])
      .describe('Files that belong with it, such as sub-agents’ logs, named from the same folder as `name`'),
  }),
  package: PackageInput,
  progress: ProgressInput,
  contributions: ContributionsInput,
  thread: ThreadInput,
};
export type LedgerAgentInput<Name extends keyof typeof AGENT_INPUTS> = z.infer<(typeof AGENT_INPUTS)[Name]>;

export const WorkInput = z.strictObject({
  project,
  /** Tried in this order. */
  roles: z.array(LedgerRole).min(1),
  objective: objective.optional(),
  /** A saved setup's name, or the fields of a setup, such as `{ command }`. */
  setup: z.lazy(() => z.union([z.string(), z.strictObject(Setup.shape).partial()])),
  /** The setup works in a fresh copy of this folder, and by default in an empty one. */
  workspace: z.string().min(1).optional(),
  /** Each worked copy is saved in this folder, under its package's id. */
  keep: z.string().min(1).optional(),
  noSandbox: z.boolean().optional(),
  /** Stop after this many packages. */
  most: z.int().min(0).optional(),
  /** Seconds to wait when there is no work. Without it, the loop then stops. */
  poll: z.number().min(1).optional(),
});
export type WorkInput = z.infer<typeof WorkInput>;

const optionalLimit = (what: string): z.ZodOptional<z.ZodNullable<z.ZodInt>> =>
  z.int().min(0).nullable().optional().describe(what);

const settings = {
  context: z.string().max(100_000).trim().optional().describe('What every agent is told about the project'),
  roles: z.array(LedgerRole).optional().describe('The roles that are enabled'),
  hypothesisGate: ReviewGate.optional().describe('Whether a hypothesis needs a review before it is tested'),
  resultGate: ReviewGate.optional().describe('Whether a result needs a review before it is accepted'),
  reviewInstructions: LongText.optional().describe('What reviewers are told'),
  leaseMinutes: z.number().min(0.01).max(10_080).optional().describe('How long a lease or a renewal lasts'),
  maxLeases: optionalLimit('The most leases at once'),
  maxPackages: optionalLimit('The budget: the most packages ever'),
  maxOpenHypotheses: z.int().min(0).optional().describe('Proposers rest while an objective has this many untested'),
  intervals: z
    .partialRecord(LedgerRole, z.number().min(0).max(31_536_000))
    .optional()
    .describe('The least seconds between two leases of a role, as in {"proposer": 600}'),
};

const definition = {
  metric: nonEmptyText(200).optional().describe('What is measured'),
  unit: z.string().trim().max(40).optional().describe('Its unit'),
  direction: z.enum(['higher', 'lower']).optional().describe('Which way is better'),
  procedure: LongText.optional().describe('How to measure it'),
  constraints: z.array(nonEmptyText(2000)).max(100).optional().describe('What must still hold'),
  suite: id('A suite whose score is the metric').nullable().optional(),
  score: z.enum(SUITE_SCORES).optional().describe('Which of the suite’s scores (default: isr)'),
};

const state = z.enum(PROJECT_STATES).optional().describe('Archiving is final');
const days = z.number().positive().max(3650).optional().describe('The token expires after this many days');
const inProject = PageInput.extend({ project });

export const ADMIN_INPUTS = {
  addProject: z.strictObject({ name: Name.describe('Its name'), ...settings }),
  editProject: z.strictObject({
    project,
    name: Name.optional().describe('A new name'),
    state,
    ...settings,
    base: Base,
  }),
  limitAccount: z.strictObject({
    maxLeases: optionalLimit('The most leases at once, over all projects').unwrap(),
    base: Base,
  }),
  addObjective: z.strictObject({ project, name: Name.describe('Its name'), ...definition }),
  editObjective: z.strictObject({
    objective,
    name: Name.optional().describe('A new name'),
    state,
    ...definition,
    base: Base,
  }),
  setBaseline: z.strictObject({
    objective,
    version,
    value: z.number().nullable().optional().describe('The canonical baseline'),
    setup: Name.optional().describe('Take the value from this setup’s score on the objective’s suite'),
    note: z.string().trim().max(4000).default('').describe('How it was measured'),
    base: Base,
  }),
  addAgent: z.strictObject({
    name: Name.describe('Its name'),
    days,
    project: project.optional().describe('Also authorize it for this project'),
    roles: z.array(LedgerRole).min(1).optional().describe('Its roles there'),
  }),
  issueToken: z.strictObject({ agent, days }),
  withdrawToken: z.strictObject({ agent }),
  authorize: z.strictObject({
    agent,
    project,
    roles: z.array(LedgerRole).min(1).describe('Its roles, in place of any others'),
    base: Base,
  }),
  revoke: z.strictObject({
    agent,
    project: project.optional().describe('Revoke only its authorization for this project'),
  }),
  hold: z.strictObject({
    id: id('The id of a project, objective, hypothesis or result'),
    reason: Reason.describe('Why'),
  }),
  lift: z.strictObject({ id: id('The id of what is on hold') }),
  propose: z.strictObject({ objective, ...idea }),
  review: z.strictObject(verdict),
  report: z.strictObject(report),

  project: z.strictObject({ project }),
  queue: inProject.extend({
    waiting: z.enum(['review', 'changes', 'integration', 'hold']).default('review').describe('What it waits for'),
  }),
  packages: inProject.extend({
    ...actorFilters,
    state: z.enum(PACKAGE_STATES).optional().describe('Its state'),
    ...period,
  }),
  integrations: inProject.extend({
    outcome: z
      .enum([...ADOPTION_OUTCOMES, 'not-reported'])
      .optional()
      .describe('Its current outcome'),
  }),
  events: inProject.extend({
    request: id('A request’s id').optional(),
    agent: agent.optional(),
    outcome: z.enum(EVENT_OUTCOMES).optional().describe('How the attempt ended'),
  }),
  changes: inProject.extend({
    request: id('A request’s id').optional(),
    kind: z.enum(RECORD_KINDS).optional().describe('The kind of record'),
    id: id('A record’s id').optional(),
  }),
  why: z.strictObject({
    agent,
    project,
    role: LedgerRole.describe('The role that it asks for'),
    objective: objective.optional(),
  }),
};
export type LedgerAdminInput<Name extends keyof typeof ADMIN_INPUTS> = z.infer<(typeof ADMIN_INPUTS)[Name]>;
