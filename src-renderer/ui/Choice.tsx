import { type ReactNode, useId } from 'react';

interface ChoiceProps {
  label: string;
  hint?: ReactNode;
  /** Makes it a radio button of that group, and not a checkbox. */
  group?: string;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

/** Several of them go in a `option-rows card`. */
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

export const toggled = (list: string[], one: string): string[] =>
  list.includes(one) ? list.filter((other) => other !== one) : [...list, one];
