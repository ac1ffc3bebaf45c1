import type { ReactNode } from 'react';
import {
  type Check,
  CHECK_KINDS,
  DEFAULT_TESTS_TIMEOUT_SECONDS,
  DEFAULT_TIMEOUT_SECONDS,
} from '../../../../src-main/features/grading/shared/rubric';
import { splitTrimmedLines } from '../../../lib/lists';
import { ConvertedField, SelectField, TextField } from '../../../ui/fields';
import { CHECK_KIND_INFO, convertCheck } from './check-kinds';
import { bindField, formatRawValue, type ItemPart, parseRawNumber, parseRawValue, toFieldText } from './raw-fields';

export const PATH_LIST_ID = 'workspace-paths';

const PLACES = { path: 'A file', message: 'The closing message', commands: 'The commands that ran' };

function CheckPathField({ check }: { check: ItemPart }): ReactNode {
  const placeholder = check.fields.kind === 'value' ? 'configs/default.json' : 'A path or a glob';
  return <TextField label="Path" mono list={PATH_LIST_ID} placeholder={placeholder} {...bindField(check, 'path')} />;
}

function TextCheckFields({ check }: { check: ItemPart }): ReactNode {
  const { path, in: place, text, pattern, ...rest } = check.fields;
  const form = pattern === undefined ? 'text' : 'pattern';
  return (
    <>
      <div className="fields">
        <SelectField
          label="Look in"
          value={toFieldText(place ?? 'path')}
          options={['path', 'message', 'commands'] as const}
          nameOf={(name) => PLACES[name]}
          onChange={(next) =>
            check.set([], { ...rest, ...(next === 'path' ? { path: '' } : { in: next }), text, pattern })
          }
        />
        {place === undefined && <CheckPathField check={check} />}
        <SelectField
          label="Look for"
          value={form}
          options={['text', 'pattern'] as const}
          nameOf={(name) => (name === 'text' ? 'Exact text' : 'A regular expression')}
          onChange={(next) => check.set([], { ...rest, path, in: place, [next]: text ?? pattern ?? '' })}
        />
      </div>
      <TextField label={form === 'text' ? 'Text to find' : 'Pattern'} mono lines={1} {...bindField(check, form)} />
    </>
  );
}

function ValueCheckFields({ check }: { check: ItemPart }): ReactNode {
  return (
    <>
      <div className="fields">
        <CheckPathField check={check} />
        <TextField label="At" mono placeholder="train.seed" {...bindField(check, 'at')} />
      </div>
      <div className="fields">
        <ConvertedField
          label="Equals"
          mono
          {...bindField(check, 'equals', parseRawValue)}
          value={formatRawValue(check.fields.equals)}
        />
        <ConvertedField label="Min" mono {...bindField(check, 'min', parseRawNumber)} />
        <ConvertedField label="Max" mono {...bindField(check, 'max', parseRawNumber)} />
        <ConvertedField label="Tolerance" mono {...bindField(check, 'tolerance', parseRawNumber)} />
      </div>
    </>
  );
}

function ListField(props: { check: ItemPart; name: string; label: string; placeholder: string }): ReactNode {
  const { check, name, ...words } = props;
  const readLines = (text: string): string[] | undefined => (text.trim() === '' ? undefined : splitTrimmedLines(text));
  return (
    <ConvertedField
      {...words}
      mono
      lines={1}
      unwrapped
      {...bindField(check, name, readLines)}
      value={[check.fields[name]].flat().map(toFieldText).join('\n')}
    />
  );
}

function TimeoutField({ check, usual }: { check: ItemPart; usual: number }): ReactNode {
  return (
    <ConvertedField
      label="Timeout in seconds"
      placeholder={`${usual}`}
      {...bindField(check, 'timeout', parseRawNumber)}
    />
  );
}

function TestsCheckFields({ check }: { check: ItemPart }): ReactNode {
  return (
    <>
      <TextField
        label="Run"
        hint="The project’s own test command, such as npm test."
        mono
        lines={1}
        {...bindField(check, 'run')}
      />
      <ListField
        check={check}
        name="files"
        label="Test files"
        placeholder="One on each line. By default, the usual names"
      />
      <ListField
        check={check}
        name="expect"
        label="Tests that must pass"
        placeholder="One on each line. By default, those that pass on the reference"
      />
      <div className="fields">
        <TimeoutField check={check} usual={DEFAULT_TESTS_TIMEOUT_SECONDS} />
        <ConvertedField
          label="Retries"
          hint="For flaky tests: a pass in any run counts."
          placeholder="0"
          {...bindField(check, 'retries', parseRawNumber)}
        />
      </div>
    </>
  );
}

function FieldsOfKind({ check, kind }: { check: ItemPart; kind: Check['kind'] }): ReactNode {
  switch (kind) {
    case 'exists':
    case 'absent':
    case 'unchanged':
    case 'changed':
      return <CheckPathField check={check} />;
    case 'contains':
    case 'lacks':
      return <TextCheckFields check={check} />;
    case 'value':
      return <ValueCheckFields check={check} />;
    case 'command':
      return (
        <>
          <TextField
            label="Run"
            hint="Runs on a copy of the delivery. Scripts are in $CUTPOINT_CHECKS, and the untouched workspace in $CUTPOINT_BASE."
            mono
            lines={2}
            {...bindField(check, 'run')}
          />
          <TimeoutField check={check} usual={DEFAULT_TIMEOUT_SECONDS} />
        </>
      );
    case 'tests':
      return <TestsCheckFields check={check} />;
    case 'judge':
      return <ListField check={check} name="files" label="Files to look at" placeholder="Optional, one on each line" />;
    case 'person':
      return null;
  }
}

export function CheckFields({ check }: { check: ItemPart }): ReactNode {
  const kind = CHECK_KINDS.find((known) => known === check.fields.kind);
  return (
    <>
      <div className="check-kind">
        <SelectField
          label="Kind"
          options={CHECK_KINDS}
          {...bindField(check, 'kind')}
          onChange={(next) => check.set([], convertCheck(check.fields, next))}
        />
        {kind && <p className="faint">Passes when {CHECK_KIND_INFO[kind].passes}.</p>}
      </div>
      {kind && <FieldsOfKind check={check} kind={kind} />}
    </>
  );
}
