import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { describeKeys } from '../state/commands';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'plain' | 'quiet';
  icon?: LucideIcon;
  /** Shows a spinner, and takes no second press. */
  busy?: boolean;
  keys?: string;
}

export function Button({ variant = 'plain', icon: Icon, busy, keys, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className="push-button" data-variant={variant} {...rest} disabled={rest.disabled || busy}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
      {keys && <Keys keys={keys} />}
    </button>
  );
}

export function IconButton({ label, keys, ...rest }: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  const title = keys ? `${label} (${describeKeys(keys)})` : label;
  return <Button variant="quiet" data-square aria-label={label} title={title} {...rest} />;
}

export function LinkButton(props: Pick<ButtonProps, 'variant' | 'icon' | 'children'> & { href: string }): ReactNode {
  const { variant = 'plain', icon: Icon, href, children } = props;
  return (
    <a className="push-button" data-variant={variant} href={href}>
      {Icon && <Icon />}
      {children}
    </a>
  );
}

export function Keys({ keys }: { keys: string }): ReactNode {
  return <kbd aria-hidden>{describeKeys(keys)}</kbd>;
}

interface SegmentsProps<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: string; hint?: string; marked?: boolean }[];
  onChange: (value: Value) => void;
}

/** Plain buttons, not a radio group, which would take the arrow keys away from the cut. */
export function Segments<Value extends string>({ label, value, options, onChange }: SegmentsProps<Value>): ReactNode {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          title={option.hint}
          aria-pressed={option.value === value}
          data-marked={option.marked || undefined}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}
