import type { Check } from '../../../../src-main/features/grading/shared/rubric';
import type { RawFields } from './raw-fields';

interface KindOfCheck {
  passes: string;
  fields: string[];
  /** What a new check of this kind starts with. */
  blank: RawFields;
}

const onPath = (passes: string): KindOfCheck => ({ passes, fields: ['path'], blank: { path: '' } });
const onText = (passes: string): KindOfCheck => ({
  passes,
  fields: ['path', 'in', 'text', 'pattern'],
  blank: { path: '', text: '' },
});

export const CHECK_KIND_INFO: Record<Check['kind'], KindOfCheck> = {
  exists: onPath('something matches the path'),
  absent: onPath('nothing matches the path'),
  unchanged: onPath('the matches are the same as at the cut'),
  changed: onPath('the matches are not the same as at the cut'),
  contains: onText('the text is there'),
  lacks: onText('the text is not there'),
  value: {
    passes: 'a value in a JSON, YAML, TOML or CSV file holds',
    fields: ['path', 'at', 'equals', 'min', 'max', 'tolerance'],
    blank: { path: '', at: '' },
  },
  command: { passes: 'the command exits 0 in the sandbox', fields: ['run', 'timeout'], blank: { run: '' } },
  tests: {
    passes: 'each expected test passes, with the tests as the task has them',
    fields: ['run', 'files', 'expect', 'timeout'],
    blank: { run: '' },
  },
  judge: { passes: 'a model says so, and is ungraded until one is set up', fields: ['files'], blank: {} },
  person: { passes: 'a person says so', fields: [], blank: {} },
};

/** The check as another kind, keeping the fields that both kinds have. */
export function convertCheck(check: RawFields, kind: Check['kind']): RawFields {
  const { fields, blank } = CHECK_KIND_INFO[kind];
  const kept = Object.fromEntries(Object.entries(check).filter(([name]) => fields.includes(name)));
  const { path, text, ...rest } = { ...blank, ...kept };
  return { kind, path: 'in' in kept ? undefined : path, text: 'pattern' in kept ? undefined : text, ...rest };
}
