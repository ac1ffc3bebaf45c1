// Labelled form fields.
import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId, useState } from 'react';
import { KeyHint } from './Button';
import { ConflictNote } from './ConflictNote';
import { TextArea } from './TextArea';
import type { FieldConflict } from './useForm';

interface LabelProps {
  label: string;
  hint?: ReactNode;
  problem?: string;
  conflict?: FieldConflict<string>;
}

interface ControlProps {
  id: string;
  'aria-invalid': boolean;
  'aria-describedby'?: string;
}

interface LabelledProps extends LabelProps {
  /** How a value reads in a conflict. */
  describe?: (value: string) => string;
  children: (control: ControlProps) => ReactNode;
}

export function Field({ label, hint, problem, conflict, describe, children }: LabelledProps): ReactNode {
  const id = useId();
  const note = problem ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-invalid': !!problem, 'aria-describedby': note ? `${id}-note` : undefined })}
      {note && (
        <p id={`${id}-note`} className={problem ? 'problem' : 'faint'}>
          {note}
        </p>
      )}
      {conflict && <ConflictNote {...{ label, conflict, describe }} />}
    </div>
  );
}

interface TextFieldProps extends LabelProps {
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  mono?: boolean;
  /** Makes it a box that starts with this many lines and grows with its text. */
  lines?: number;
  /** For a box with an entry on each line, where a wrapped one would read as two. */
  unwrapped?: boolean;
  /** The id of a datalist. */
  list?: string;
  autoFocus?: boolean;
  readOnly?: boolean;
  onBlur?: () => void;
}

export function TextField(props: TextFieldProps): ReactNode {
  const { label, hint, problem, conflict, onChange, mono, lines, unwrapped, list, ...rest } = props;
  const shared = {
    ...rest,
    className: mono ? 'control mono' : 'control',
    spellCheck: !mono,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <Field {...{ label, hint, problem, conflict }}>
      {(control) =>
        lines ? (
          <TextArea
            {...control}
            {...shared}
            wrap={unwrapped ? 'off' : undefined}
            style={{ minHeight: `calc(${lines}lh + 8px)` }}
          />
        ) : (
          <input {...control} {...shared} list={list} autoComplete="off" />
        )
      }
    </Field>
  );
}

/** The characters that were typed for a value, for as long as nothing else changes that value. */
export function useTypedText(value: string): [string | undefined, (text: string | undefined) => void] {
  const [typed, setTyped] = useState<{ text: string; gave?: string }>();
  if (typed && typed.gave !== value) setTyped(typed.gave === undefined ? { ...typed, gave: value } : undefined);
  return [typed?.text, (text) => setTyped(text === undefined ? undefined : { text })];
}

/**
 * For a value that is stored in another form than it is typed in. While it has the focus it shows the very
 * characters typed, or "0." would turn into "0" before the next digit came.
 */
export function ConvertedField({ value, onChange, ...rest }: TextFieldProps): ReactNode {
  const [typed, setTyped] = useTypedText(value);
  const change = (text: string): void => {
    setTyped(text);
    onChange(text);
  };
  return (
    <div className="converted" onBlur={() => setTyped(undefined)}>
      <TextField {...rest} value={typed ?? value} onChange={change} />
    </div>
  );
}

interface SelectProps<Value> {
  value: string;
  options: readonly Value[];
  nameOf?: (value: Value) => string;
  onChange: (value: Value) => void;
}

/** A drop-down list without a visible label. `children` come before the options. */
export function Select<Value extends string>(
  props: SelectProps<Value> & Omit<ComponentProps<'select'>, 'onChange'>,
): ReactNode {
  const { options, nameOf = (option) => option, onChange, children, ...rest } = props;
  return (
    <select {...rest} className="control" onChange={(event) => onChange(event.target.value as Value)}>
      {children}
      {options.map((option) => (
        <option key={option} value={option}>
          {nameOf(option)}
        </option>
      ))}
    </select>
  );
}

export function SelectField<Value extends string>(props: SelectProps<Value> & LabelProps): ReactNode {
  const { label, hint, problem, conflict, ...select } = props;
  const { value, options, nameOf } = select;
  return (
    <Field {...{ label, hint, problem, conflict }} describe={(option) => nameOf?.(option as Value) ?? option}>
      {(control) => (
        <Select {...control} {...select}>
          {!options.includes(value as Value) && <option value={value}>{value || 'Choose…'}</option>}
        </Select>
      )}
    </Field>
  );
}

/** Returns the problem with text that should be an integer in a range, if it has one. */
export function validateInteger(text: string, min: number, max: number): string | undefined {
  const isValid = /^\d+$/.test(text.trim()) && Number(text) >= min && Number(text) <= max;
  return isValid ? undefined : `A whole number from ${min} to ${max}.`;
}

interface SearchBoxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  keys?: string;
  onChange: (value: string) => void;
}

export function SearchBox({ label, keys, onChange, ...rest }: SearchBoxProps): ReactNode {
  return (
    <div className="search-box control row">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        // Escape clears the text, and gives the keys back to the screen.
        onKeyUp={({ key, currentTarget }) => key === 'Escape' && !currentTarget.value && currentTarget.blur()}
        {...rest}
      />
      {keys && <KeyHint keys={keys} />}
    </div>
  );
}
