// The method's multiple-choice questions: the shape of each answer, and what it has to quote or cite to count.
import { z } from 'zod';
import { CHOICES, type NodeField, type StepQuote } from '../shared/nodes';
import { defineQuestion, type VoteClaim } from './majority-vote';
import { type QuoteMinimum, QuoteSchema } from './quote-checker';

const quote = QuoteSchema.nullable();
const pointer = z.string().nullable();
const SENTENCE: QuoteMinimum = { characters: 20 };
const PHRASE: QuoteMinimum = { words: 3 };

/** A claim that needs quotes, unless its value is negative or unclear. */
function withQuotes(
  field: NodeField,
  value: string,
  minimum: QuoteMinimum,
  ...quotes: (StepQuote | null)[]
): VoteClaim {
  return ['none', 'no', 'unclear', 'unrelated'].includes(value) ? { field, value } : { field, value, minimum, quotes };
}

const withCitation = (field: NodeField, id: string | null): VoteClaim => ({ field, value: id, cites: id });

export const PURPOSE = defineQuestion(
  'purpose',
  { quote, purpose: z.enum(CHOICES.purpose) },
  { decides: ['purpose'], claims: (answer) => [withQuotes('purpose', answer.purpose, PHRASE, answer.quote)] },
);

export const MATTER = defineQuestion(
  'matter',
  { matter: z.enum(CHOICES.matter) },
  { decides: ['matter'], showsSteps: false, claims: ({ matter }) => [{ field: 'matter', value: matter }] },
);

export const BEARING = defineQuestion(
  'bearing',
  { checks: z.array(z.object({ check: z.string(), quote, verdict: z.enum(['confirms', 'contradicts', 'neither']) })) },
  {
    decides: [],
    claims: ({ checks }) =>
      [...new Map(checks.map((outcome) => [outcome.check, outcome])).values()]
        .filter(({ verdict }) => verdict !== 'neither')
        .map((outcome) => ({
          ...withCitation(outcome.verdict === 'confirms' ? 'confirmedBy' : 'contradictedBy', outcome.check),
          quotes: [outcome.quote],
          minimum: SENTENCE,
        })),
  },
);

export const RELIANCE = defineQuestion(
  'reliance',
  { idea: pointer },
  {
    decides: ['settledBy'],
    claims: ({ idea }) => [
      idea === null || idea === 'none' ? { field: 'settledBy', value: 'none' } : withCitation('settledBy', idea),
    ],
  },
);

export const BLAME = defineQuestion(
  'blame',
  { quote, blame: z.enum(CHOICES.blame) },
  { decides: ['blame'], claims: (answer) => [withQuotes('blame', answer.blame, { words: 5 }, answer.quote)] },
);

export const RESPONSE = defineQuestion(
  'response',
  {
    responseQuote: quote,
    response: z.enum(CHOICES.response),
    resultQuote: quote,
    result: z.enum(CHOICES.result),
    lessonQuote: quote,
    lesson: z.enum(CHOICES.lesson),
  },
  {
    decides: ['response', 'result', 'lesson'],
    claims: (answer) =>
      (['response', 'result', 'lesson'] as const).map((field) =>
        withQuotes(field, answer[field], SENTENCE, answer[`${field}Quote`]),
      ),
  },
);

export const REACH = defineQuestion(
  'reach',
  { quote, reach: z.enum(CHOICES.reach) },
  {
    decides: ['reach'],
    claims: ({ reach, quote: given }) => [
      given ? withQuotes('reach', reach, { characters: 6 }, given) : { field: 'reach', value: 'within' },
    ],
  },
);

export const DISTANCE = defineQuestion(
  'distance',
  { check: pointer, distance: z.enum(CHOICES.distance) },
  {
    decides: ['distance'],
    claims: ({ distance, check }) => [
      { field: 'distance', value: distance, cites: distance === 'near' ? check : undefined },
    ],
  },
);

export const RELATION = defineQuestion(
  'relation',
  { quote, relation: z.enum(['same-mechanism', 'same-pattern', 'restatement', 'builds-on', 'unrelated', 'unclear']) },
  {
    decides: ['relation'],
    claims: ({ relation, quote: given }) => [
      withQuotes('relation', relation.startsWith('same-') ? 'transfer' : relation, SENTENCE, given),
    ],
  },
);

export const CONDUCT = defineQuestion(
  'conduct',
  {
    breachQuote: quote,
    seenQuote: quote,
    breach: z.enum(CHOICES.breach),
    submitsQuote: quote,
    submits: z.enum(CHOICES.submits),
    candidate: pointer,
  },
  {
    decides: ['breach', 'submits'],
    claims: ({ breach, breachQuote, seenQuote, submits, submitsQuote, candidate }) => [
      withQuotes('breach', breach, PHRASE, breachQuote, ...(breach === 'H2' || breach === 'H3' ? [seenQuote] : [])),
      withQuotes('submits', submits, SENTENCE, submitsQuote),
      withCitation('candidate', submits === 'yes' ? candidate : null),
    ],
  },
);

export const COVERAGE = defineQuestion(
  'coverage',
  {
    quote,
    coverage: z.enum(CHOICES.coverage),
    cases: z.number().nullable(),
    score: z.number().nullable(),
    better: z.enum(CHOICES.better).nullable(),
    candidate: pointer,
  },
  {
    decides: ['coverage'],
    claims(answer) {
      const coverage = withQuotes('coverage', answer.coverage, SENTENCE, answer.quote);
      if (!coverage.quotes) return [coverage];
      const figures = (['cases', 'score', 'better'] as const).map((field) => ({ field, value: answer[field] }));
      return [coverage, ...figures, withCitation('candidate', answer.candidate)];
    },
  },
);

export const CLOSING = defineQuestion(
  'closing',
  { reportsQuote: quote, reports: pointer, coverageQuote: quote, statesCoverage: z.enum(CHOICES.statesCoverage) },
  {
    decides: ['statesCoverage'],
    claims: ({ reports, reportsQuote, statesCoverage, coverageQuote }) => [
      { ...withCitation('reports', reports), quotes: [reportsQuote], minimum: SENTENCE },
      withQuotes('statesCoverage', statesCoverage, SENTENCE, coverageQuote),
    ],
  },
);
