import { type ReactNode, useId } from 'react';
import type { FieldProps } from './useForm';

interface ChoiceProps {
  label: string;
  hint?: ReactNode;
  /** Makes it a radio button of that group, and not a checkbox. */
  group?: string;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

/** A checkbox or radio button, with its label and hint. */
export function Choice({ label, hint, group, onChange, ...rest }: ChoiceProps): ReactNode {
  const id = useId();
  return (
    <label className="option-row">
      <input
        type={group === undefined ? 'checkbox' : 'radio'}
        name={group}
        aria-label={label}
        aria-describedby={hint ? id : undefined}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      <span className="grow">
        {label}
        {hint && (
          <span id={id} className="faint">
            {hint}
          </span>
        )}
      </span>
    </label>
  );
}

interface RadioGroupProps<Value extends string> extends FieldProps<Value> {
  label: string;
  options: Record<Value, Pick<ChoiceProps, 'label' | 'hint' | 'disabled'>>;
}

export function RadioGroup<Value extends string>({
  label,
  options,
  value,
  onChange,
}: RadioGroupProps<Value>): ReactNode {
  const group = useId();
  return (
    <fieldset className="option-rows card" aria-label={label}>
      {(Object.keys(options) as Value[]).map((key) => (
        <Choice key={key} group={group} {...options[key]} checked={key === value} onChange={() => onChange(key)} />
      ))}
    </fieldset>
  );
}
