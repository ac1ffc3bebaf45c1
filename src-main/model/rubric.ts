import { z } from 'zod';
import { messageOf } from './errors';
import { compilePattern } from './pattern';

export const SOURCES = ['contract', 'norm', 'inherited', 'anchored', 'latent'] as const;
export const DIMENSIONS = ['completeness', 'correctness', 'constraint'] as const;
export const DEFAULT_TIMEOUT_SECONDS = 60;
export const DEFAULT_TESTS_TIMEOUT_SECONDS = 300;

const filled = z.string().refine((text) => text.trim() !== '', 'must not be empty');

const path = filled.refine(
  (text) => !/^([/\\~]|[a-z]:[\\/])/i.test(text) && !text.split(/[\\/]/).includes('..'),
  'must be a path inside the workspace, relative to it',
);

const pattern = filled.superRefine((text, context) => {
  try {
    compilePattern(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is not a regular expression: ${messageOf(error)}` });
  }
});

const given = (...values: unknown[]): number => values.filter((value) => value !== undefined).length;

const PathCheck = z.strictObject({ kind: z.enum(['exists', 'absent', 'unchanged', 'changed']), path });

const TextCheck = z
  .strictObject({
    kind: z.enum(['contains', 'lacks']),
    path: path.optional(),
    in: z.enum(['message', 'commands']).optional(),
    text: z.string().min(1, 'must not be empty').optional(),
    pattern: pattern.optional(),
  })
  .refine((check) => given(check.path, check.in) === 1, 'needs either `path` or `in`')
  .refine((check) => given(check.text, check.pattern) === 1, 'needs either `text` or `pattern`');

const ValueCheck = z
  .strictObject({
    kind: z.literal('value'),
    path,
    at: filled,
    equals: z.json().optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    tolerance: z.number().nonnegative().optional(),
  })
  .refine(
    (check) => (check.equals === undefined) === given(check.min, check.max) > 0,
    'needs either `equals`, or `min` and/or `max`',
  )
  .refine((check) => (check.min ?? -Infinity) <= (check.max ?? Infinity), 'has a `min` above its `max`');

const paths = z.union([z.array(path), path], 'must be a path or a list of paths');
const timeout = z.number().positive().max(86_400).optional();

const TestsCheck = z.strictObject({
  kind: z.literal('tests'),
  run: filled,
  files: paths.optional(),
  expect: z
    .union([z.array(filled).min(1, 'must not be empty'), filled], 'must be a test or a list of tests')
    .optional(),
  timeout,
});

export const Check = z.discriminatedUnion('kind', [
  PathCheck,
  TextCheck,
  ValueCheck,
  z.strictObject({ kind: z.literal('command'), run: filled, timeout }),
  TestsCheck,
  z.strictObject({ kind: z.literal('judge'), files: paths.optional() }),
  z.strictObject({ kind: z.literal('person') }),
]);
export type Check = z.infer<typeof Check>;
export type CheckOf<Kind extends Check['kind']> = Check & { kind: Kind };

export const CHECK_KINDS = [
  'exists',
  'absent',
  'unchanged',
  'changed',
  'contains',
  'lacks',
  'value',
  'command',
  'tests',
  'judge',
  'person',
] as const satisfies Check['kind'][];

/** Whether it runs a command, and so needs the sandbox, the task's environment and its `checks` folder. */
export function runsCommand(check?: Check): check is CheckOf<'command' | 'tests'> {
  return check?.kind === 'command' || check?.kind === 'tests';
}

const Basis = z
  .strictObject({ request: z.int().positive().optional(), file: path.optional(), quote: z.string().optional() })
  .refine((basis) => given(basis.request, basis.file) === 1, 'needs either `request` or `file`');

export const Item = z.strictObject({
  id: filled,
  text: filled,
  source: z.enum(SOURCES),
  dimension: z.enum(DIMENSIONS),
  basis: Basis.optional(),
  when: Check.optional(),
  check: Check,
});
export type Item = z.infer<typeof Item>;

export function testsChecksOf(items: Item[]): CheckOf<'tests'>[] {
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
