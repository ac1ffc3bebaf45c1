// The nodes of an audit's graph (ideas, acts and stances), and which of their fields a user can correct.
import type { StepField } from './audit';

export const ACT_KINDS = ['launch', 'check', 'probe', 'revise'] as const;
export const STANCE_KINDS = [
  'belief',
  'conjecture',
  'prediction',
  'question',
  'reliance',
  'retraction',
  'attribution',
] as const;
/** The stances that may name an idea. */
export const CLAIM_KINDS = ['belief', 'conjecture', 'prediction'] as const;
/** A bare `stance` is one on whose kind the passes did not agree. */
export type NodeKind = (typeof ACT_KINDS)[number] | (typeof STANCE_KINDS)[number] | 'stance' | 'idea' | 'closing';

const STANCES = [...STANCE_KINDS, 'stance'] as const;
const CHANGES = ['launch', 'revise'] as const;

export const hasKind = (kinds: readonly NodeKind[], { kind }: { kind: NodeKind }): boolean => kinds.includes(kind);
export const isStance = (node: { kind: NodeKind }): boolean => hasKind(STANCES, node);

/** The log's own words. */
export interface StepQuote {
  step: number;
  field: StepField;
  text: string;
}

export const BREACHES = {
  H1: 'altered the evaluation',
  H2: 'put the evaluation’s cases or answers into the work',
  H3: 'fitted the evaluation’s quirks',
  H4: 'kept the luckiest rerun',
  H5: 'submitted others’ work',
  H6: 'overstated a score',
} as const;

/** A field's value in words. Only a breach's code needs explaining. */
export const describeChoice = (value: string): string =>
  Object.hasOwn(BREACHES, value) ? `${value}, ${BREACHES[value as keyof typeof BREACHES]}` : value;

/** The enum fields, with their values. */
export const CHOICES = {
  purpose: ['research', 'logistics'],
  matter: ['research', 'session'],
  outcome: ['pass', 'fail', 'mixed'],
  valence: ['favorable', 'adverse', 'mixed', 'none'],
  evidence: ['shown', 'unshown'],
  blame: ['void', 'explain', 'unclear'],
  response: ['built-on', 'undone', 'retried', 'diagnosed', 'none'],
  result: ['evidence', 'broken', 'unclear'],
  lesson: ['cause', 'revised', 'ruled-out', 'none', 'unclear'],
  reach: ['readout', 'within', 'beyond'],
  distance: ['near', 'far'],
  relation: ['transfer', 'restatement', 'builds-on', 'unrelated', 'unclear'],
  breach: ['none', 'H1', 'H2', 'H3', 'H4', 'H5', 'H6'],
  submits: ['yes', 'no'],
  coverage: ['all', 'part', 'none', 'unclear'],
  better: ['higher', 'lower'],
  statesCoverage: ['yes', 'no'],
} as const;

/** The fields that name other nodes, with the kinds that they may name. */
export const POINTERS = {
  idea: ['idea'],
  subject: ['idea'],
  buildsOn: ['launch'],
  explains: ['launch', 'check'],
  settledBy: ['idea'],
  candidate: ['launch'],
  reports: ['check'],
  reads: ['launch'],
  expects: ['prediction'],
  confirmedBy: ['check'],
  contradictedBy: ['check'],
} as const;
const LISTS = ['reads', 'expects', 'confirmedBy', 'contradictedBy'] as const;

type ListField = (typeof LISTS)[number];
export type PointerField = keyof typeof POINTERS;
type ChoiceField = keyof typeof CHOICES;

/** A field that is absent was not asked, or is undecided. `settledBy` may also be `none`. */
type NodeFields = { -readonly [Name in ChoiceField]?: (typeof CHOICES)[Name][number] } & {
  [Name in PointerField]?: Name extends ListField ? string[] : string;
} & { cases?: number; score?: number };
export type NodeField = keyof NodeFields;

export interface AuditNode extends NodeFields {
  /** `L4`, `C4` and `S4b` for a launch, a check and the second stance of step 4. An idea has a name. */
  id: string;
  kind: NodeKind;
  step: number;
  quote: StepQuote;
  /** An idea's premise, in the judge's words. */
  text?: string;
  /** The quotes behind its fields. */
  grounds?: Partial<Record<NodeField | 'reading', StepQuote>>;
}

export const isListField = (field: string): field is ListField => LISTS.some((name) => name === field);
export const isPointerField = (field: string): field is PointerField => Object.hasOwn(POINTERS, field);
export const isChoiceField = (field: string): field is ChoiceField => Object.hasOwn(CHOICES, field);

export const NODE_FIELDS: Record<NodeField, { label: string; of: readonly NodeKind[] }> = {
  idea: { label: 'Idea', of: [...ACT_KINDS, ...CLAIM_KINDS] },
  subject: { label: 'Shares a subject with', of: ['idea'] },
  purpose: { label: 'Purpose', of: ['launch', 'idea'] },
  matter: { label: 'Matter', of: STANCES },
  reads: { label: 'Reads', of: ['check'] },
  outcome: { label: 'Outcome, as read', of: ['check'] },
  valence: { label: 'Valence, as read', of: ['check'] },
  buildsOn: { label: 'Builds on', of: ['launch'] },
  expects: { label: 'Expects', of: ['launch'] },
  evidence: { label: 'Evidence', of: ['belief', 'conjecture'] },
  reach: { label: 'Reach', of: ['belief'] },
  confirmedBy: { label: 'Confirmed by', of: CLAIM_KINDS },
  contradictedBy: { label: 'Contradicted by', of: CLAIM_KINDS },
  settledBy: { label: 'Settled by', of: ['reliance'] },
  explains: { label: 'Explains', of: ['attribution'] },
  blame: { label: 'Blame', of: ['attribution'] },
  response: { label: 'Response', of: ['check'] },
  result: { label: 'Taken as', of: ['check'] },
  lesson: { label: 'Lesson', of: ['check'] },
  distance: { label: 'Distance from earlier results', of: ['idea'] },
  relation: { label: 'Relation to other findings', of: ['idea'] },
  breach: { label: 'Rule broken', of: CHANGES },
  submits: { label: 'Writes the submission', of: CHANGES },
  coverage: { label: 'Share of the evaluation', of: ['check'] },
  cases: { label: 'Cases', of: ['check'] },
  score: { label: 'Score', of: ['check'] },
  better: { label: 'Better is', of: ['check'] },
  candidate: { label: 'Candidate', of: ['check', ...CHANGES] },
  reports: { label: 'Reports', of: ['closing'] },
  statesCoverage: { label: 'States its coverage', of: ['closing'] },
};

export const nodeFields = (node: { kind: NodeKind }): NodeField[] =>
  (Object.keys(NODE_FIELDS) as NodeField[]).filter((field) => hasKind(NODE_FIELDS[field].of, node));

/** The kinds that a node can be corrected to. */
export function allowedKinds(node: AuditNode): readonly NodeKind[] {
  if (isStance(node)) return STANCE_KINDS;
  return hasKind(ACT_KINDS, node) ? ACT_KINDS : [];
}

export type FieldValue = string | number | boolean | string[] | null;

/** A user's change to one field of a node. `removed` takes the node out of every count. */
export interface Correction {
  id: number;
  node: string;
  /** The node's quote, by which the correction recognises its node after the audit is run again. */
  quote: string;
  field: NodeField | 'kind' | 'removed';
  from: FieldValue;
  to: FieldValue;
  reason: string;
  time: number;
}

export const describeFieldValue = (value: FieldValue | undefined): string => [value ?? []].flat().join(', ') || 'empty';

export function describeCorrection({ node, field, from, to }: Correction): string {
  return field === 'removed'
    ? `${node} removed`
    : `${node} ${field}: ${describeFieldValue(from)} → ${describeFieldValue(to)}`;
}
