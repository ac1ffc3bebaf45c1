import { LoaderCircle, type LucideIcon, Plus } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { type Command, describeKeys, useCommands } from '../state/commands';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'plain' | 'quiet';
  icon?: LucideIcon;
  /** Shows a spinner, and takes no second press. */
  busy?: boolean;
  keys?: string;
  /** It steps, so each click of a double-click counts. By default only a toggle does. */
  repeats?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant = 'plain', icon: Icon, busy, keys, repeats, onClick, children, ...rest } = props;
  const isOnce = !(repeats ?? rest['aria-pressed'] !== undefined);
  return (
    <button
      type="button"
      className="push-button"
      data-variant={variant}
      {...rest}
      disabled={rest.disabled || busy}
      onClick={(event) => (isOnce && event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      // The first click may have put the focus where typing goes on.
      onMouseDown={(event) => isOnce && event.detail > 1 && event.preventDefault()}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
      {keys && <KeyHint keys={keys} />}
    </button>
  );
}

/** Something that the user can do. The same object serves as a command, a menu item and a button. */
export interface UserAction extends Command {
  icon?: LucideIcon;
  busy?: boolean;
  run: () => unknown;
}

export function ActionButton({ title, run, ...rest }: UserAction & Pick<ButtonProps, 'variant'>): ReactNode {
  return (
    <Button {...rest} onClick={() => void run()}>
      {title}
    </Button>
  );
}

/** Declares a screen's command to create something, on the N key, and returns its button. */
export function useCreateButton(title: string, run: () => void, variant: 'primary' | 'plain' = 'primary'): ReactNode {
  const action = { title, icon: Plus, keys: 'n', run };
  useCommands([action]);
  return <ActionButton {...action} variant={variant} />;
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

export function KeyHint({ keys }: { keys: string }): ReactNode {
  return <kbd aria-hidden>{describeKeys(keys)}</kbd>;
}

type Segment<Value> = { value: Value; label: string; hint?: string; marked?: boolean };

interface SegmentedControlProps<Value extends string> {
  label: string;
  value: Value;
  /** A list, or just the label of each value. */
  options: Record<Value, string> | readonly Segment<Value>[];
  onChange: (value: Value) => void;
}

/** Picks one of a few options. It uses plain buttons, since a radio group would take the arrow keys from the cut. */
export function SegmentedControl<Value extends string>({
  label,
  value,
  options,
  onChange,
}: SegmentedControlProps<Value>): ReactNode {
  const segments = (
    Array.isArray(options)
      ? options
      : Object.entries<unknown>(options).map(([key, text]) => ({ value: key, label: text }))
  ) as Segment<Value>[];
  return (
    <div className="segments" role="group" aria-label={label}>
      {segments.map((option) => (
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
