import type { ReactNode } from 'react';
import {
  type Check,
  CHECK_KINDS,
  DEFAULT_TESTS_TIMEOUT_SECONDS,
  DEFAULT_TIMEOUT_SECONDS,
} from '../../../../src-main/model/rubric';
import { ConvertedField, SelectField, TextField } from '../../../ui/fields';
import { asKind, KINDS } from './check-kinds';
import { bind, type Part, readNumber, readValue, showValue, textOf } from './raw-fields';

export const PATH_LIST = 'workspace-paths';

const PLACES = { path: 'A file', message: 'The closing message', commands: 'The commands that ran' };

function PathField({ check }: { check: Part }): ReactNode {
  const placeholder = check.fields.kind === 'value' ? 'configs/default.json' : 'A path or a glob';
  return <TextField label="Path" mono list={PATH_LIST} placeholder={placeholder} {...bind(check, 'path')} />;
}

function TextCheckFields({ check }: { check: Part }): ReactNode {
  const { path, in: place, text, pattern, ...rest } = check.fields;
  const form = pattern === undefined ? 'text' : 'pattern';
  return (
    <>
      <div className="fields">
        <SelectField
          label="Look in"
          value={textOf(place ?? 'path')}
          options={['path', 'message', 'commands'] as const}
          nameOf={(name) => PLACES[name]}
          onChange={(next) =>
            check.set([], { ...rest, ...(next === 'path' ? { path: '' } : { in: next }), text, pattern })
          }
        />
        {place === undefined && <PathField check={check} />}
        <SelectField
          label="Look for"
          value={form}
          options={['text', 'pattern'] as const}
          nameOf={(name) => (name === 'text' ? 'Exact text' : 'A regular expression')}
          onChange={(next) => check.set([], { ...rest, path, in: place, [next]: text ?? pattern ?? '' })}
        />
      </div>
      <TextField label={form === 'text' ? 'Text to find' : 'Pattern'} mono lines={1} {...bind(check, form)} />
    </>
  );
}

function ValueCheckFields({ check }: { check: Part }): ReactNode {
  return (
    <>
      <div className="fields">
        <PathField check={check} />
        <TextField label="At" mono placeholder="train.seed" {...bind(check, 'at')} />
      </div>
      <div className="fields">
        <ConvertedField
          label="Equals"
          mono
          {...bind(check, 'equals', readValue)}
          value={showValue(check.fields.equals)}
        />
        <ConvertedField label="Min" mono {...bind(check, 'min', readNumber)} />
        <ConvertedField label="Max" mono {...bind(check, 'max', readNumber)} />
        <ConvertedField label="Tolerance" mono {...bind(check, 'tolerance', readNumber)} />
      </div>
    </>
  );
}

function ListField(props: { check: Part; name: string; label: string; placeholder: string }): ReactNode {
  const { check, name, ...words } = props;
  const readLines = (text: string): string[] | undefined =>
    text.trim() === '' ? undefined : text.split('\n').flatMap((line) => line.trim() || []);
  return (
    <ConvertedField
      {...words}
      mono
      lines={1}
      {...bind(check, name, readLines)}
      value={[check.fields[name]].flat().map(textOf).join('\n')}
    />
  );
}

function TimeoutField({ check, usual }: { check: Part; usual: number }): ReactNode {
  return <ConvertedField label="Timeout in seconds" placeholder={`${usual}`} {...bind(check, 'timeout', readNumber)} />;
}

function TestsCheckFields({ check }: { check: Part }): ReactNode {
  return (
    <>
      <TextField
        label="Run"
        hint="The project’s own test command, such as npm test."
        mono
        lines={1}
        {...bind(check, 'run')}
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
      <TimeoutField check={check} usual={DEFAULT_TESTS_TIMEOUT_SECONDS} />
    </>
  );
}

function FieldsOfKind({ check, kind }: { check: Part; kind: Check['kind'] }): ReactNode {
  switch (kind) {
    case 'exists':
    case 'absent':
    case 'unchanged':
    case 'changed':
      return <PathField check={check} />;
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
            {...bind(check, 'run')}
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

export function CheckFields({ check }: { check: Part }): ReactNode {
  const kind = CHECK_KINDS.find((known) => known === check.fields.kind);
  return (
    <>
      <div className="check-kind">
        <SelectField
          label="Kind"
          options={CHECK_KINDS}
          {...bind(check, 'kind')}
          onChange={(next) => check.set([], asKind(check.fields, next))}
        />
        {kind && <p className="faint">Passes when {KINDS[kind].passes}.</p>}
      </div>
      {kind && <FieldsOfKind check={check} kind={kind} />}
    </>
  );
}
