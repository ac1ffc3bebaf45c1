// The schema of a rubric: its items, and the kinds of check that decide them.
import { z } from 'zod';
import { errorMessage } from '../../../lib/errors';
import { compilePattern } from '../../../lib/pattern';

export const SOURCES = ['contract', 'norm', 'inherited', 'anchored', 'latent'] as const;
export const DIMENSIONS = ['completeness', 'correctness', 'constraint'] as const;
export const DEFAULT_TIMEOUT_SECONDS = 60;
export const DEFAULT_TESTS_TIMEOUT_SECONDS = 300;
const MAX_RETRIES = 5;

const nonBlank = z.string().refine((text) => text.trim() !== '', 'must not be empty');

const path = nonBlank.refine(
  (text) => !/^([/\\~]|[a-z]:[\\/])/i.test(text) && !text.split(/[\\/]/).includes('..'),
  'must be a path inside the workspace, relative to it',
);

const pattern = nonBlank.superRefine((text, context) => {
  try {
    compilePattern(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is not a regular expression: ${errorMessage(error)}` });
  }
});

const countDefined = (...values: unknown[]): number => values.filter((value) => value !== undefined).length;

const PathCheck = z.strictObject({ kind: z.enum(['exists', 'absent', 'unchanged', 'changed']), path });

const TextCheck = z
  .strictObject({
    kind: z.enum(['contains', 'lacks']),
    path: path.optional(),
    in: z.enum(['message', 'commands']).optional(),
    text: z.string().min(1, 'must not be empty').optional(),
    pattern: pattern.optional(),
  })
  .refine((check) => countDefined(check.path, check.in) === 1, 'needs either `path` or `in`')
  .refine((check) => countDefined(check.text, check.pattern) === 1, 'needs either `text` or `pattern`');

const ValueCheck = z
  .strictObject({
    kind: z.literal('value'),
    path,
    at: nonBlank,
    equals: z.json().optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    tolerance: z.number().nonnegative().optional(),
  })
  .refine(
    ({ equals, min, max }) => countDefined(equals, min ?? max) === 1,
    'needs either `equals`, or `min` and/or `max`',
  )
  .refine((check) => (check.min ?? -Infinity) <= (check.max ?? Infinity), 'has a `min` above its `max`');

const paths = z.union([z.array(path), path], 'must be a path or a list of paths');
const timeout = z.number().positive().max(86_400).optional();

const TestsCheck = z.strictObject({
  kind: z.literal('tests'),
  run: nonBlank,
  files: paths.optional(),
  expect: z
    .union([z.array(nonBlank).min(1, 'must not be empty'), nonBlank], 'must be a test or a list of tests')
    .optional(),
  retries: z.int().min(0).max(MAX_RETRIES).optional(),
  timeout,
});

/**
 * Every kind of check. To add one:
 * 1. Add its schema here, implement it in ../checks/, and call that from the switch in `gradeItems` (../grade.ts).
 * 2. List its free-text fields in `TEXT_FIELDS` (./rubric-text.ts), or YAML will read `0.10` as a number.
 * 3. If it runs a command, add it to `runsCommand` below and to `secondsFor` (rollouts/harbor/task-config.ts).
 * 4. If it asks for an output or holds an expected answer, teach authoring/check/ to look for unfairness and leaks in
 *    it: `isOutputCheck` (context.ts), fairness.ts and leaks.ts.
 * 5. Give it a form in src-renderer/features/authoring/rubric/ (check-kinds.ts and CheckFields.tsx).
 * 6. Describe it in docs/rubric.md and in a new version of resources/prompts/rubric, and update test/surface.
 */
export const Check = z.discriminatedUnion('kind', [
  PathCheck,
  TextCheck,
  ValueCheck,
  z.strictObject({ kind: z.literal('command'), run: nonBlank, timeout }),
  TestsCheck,
  z.strictObject({ kind: z.literal('judge'), files: paths.optional() }),
  z.strictObject({ kind: z.literal('person') }),
]);
export type Check = z.infer<typeof Check>;
export type CheckOf<Kind extends Check['kind']> = Check & { kind: Kind };

export const CHECK_KINDS = Check.options.flatMap<Check['kind']>(({ shape: { kind } }) =>
  'options' in kind ? kind.options : kind.value,
);

/** Whether it runs a command, and so needs the sandbox, the task's environment and its `checks` folder. */
export function runsCommand(check?: Check): check is CheckOf<'command' | 'tests'> {
  return check?.kind === 'command' || check?.kind === 'tests';
}

const Basis = z
  .strictObject({ request: z.int().positive().optional(), file: path.optional(), quote: z.string().optional() })
  .refine((basis) => countDefined(basis.request, basis.file) === 1, 'needs either `request` or `file`');

export const Item = z.strictObject({
  id: nonBlank,
  text: nonBlank,
  source: z.enum(SOURCES),
  dimension: z.enum(DIMENSIONS),
  basis: Basis.optional(),
  when: Check.optional(),
  check: Check,
});
export type Item = z.infer<typeof Item>;

export function listTestsChecks(items: Item[]): CheckOf<'tests'>[] {
  return items.flatMap(({ when, check }) => [when, check]).filter((check) => check?.kind === 'tests');
}

export const Rubric = z.strictObject({
  items: z.array(Item).superRefine((items, context) => {
    const seen = new Set<string>();
    items.forEach(({ id }, index) => {
      if (seen.has(id)) context.addIssue({ code: 'custom', path: [index, 'id'], message: `repeats the id "${id}"` });
      seen.add(id);
    });
  }),
});
export type Rubric = z.infer<typeof Rubric>;
