// Dialogs, menus and popovers.
import { Ellipsis, X } from 'lucide-react';
import { Dialog as RadixDialog, DropdownMenu, Popover as RadixPopover } from 'radix-ui';
import { type ReactNode, useReducer, useRef, useState } from 'react';
import { type DialogText, useDialogText } from '../state/dialog-text';
import { Button, IconButton, type UserAction } from './Button';
import { CountConflicts } from './ConflictNote';
import { ErrorNote } from './feedback';

const TYPED_FIELDS = 'textarea, input:not([type=checkbox], [type=radio], [type=search])';

export interface DialogProps {
  title: string;
  description: ReactNode;
  onClose: () => void;
  /** The main button, which Enter presses too. */
  submit?: { label: string; run: () => void; busy?: boolean; disabled?: boolean };
  error?: unknown;
  wide?: boolean;
  /** It holds something that closing would lose, though nothing was typed into one of its fields since it opened. */
  unsaved?: boolean;
  /** What was typed into a code editor in it, to keep if it goes unsaved. */
  code?: DialogText['fields'][number];
  children?: ReactNode;
}

/** Only its own buttons throw away what a dialog holds. A click beside it does nothing, nor does Escape once it holds any. */
export function Dialog({
  title,
  description,
  onClose,
  submit,
  error,
  wide,
  unsaved,
  code,
  children,
}: DialogProps): ReactNode {
  const opener = useRef(document.activeElement);
  const [isTyped, setTyped] = useState(false);
  const [isRefused, setRefused] = useState(false);
  const [conflicts, countConflicts] = useReducer((open: number, change: number) => open + change, 0);
  const keepText = useDialogText({ title, code, isBusy: Boolean(submit?.busy), hasFailed: Boolean(error) });
  const isDisabled = submit?.disabled || conflicts > 0;
  const onEscape = (): void => (unsaved || (isTyped && submit) ? setRefused(true) : onClose());
  return (
    <RadixDialog.Root open onOpenChange={onEscape}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className="scrim" />
        <RadixDialog.Content
          className="dialog"
          data-wide={wide || undefined}
          onInteractOutside={(event) => event.preventDefault()}
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
        >
          <form
            {...(submit && keepText)}
            onInput={(event) => {
              // React hands events up through portals, and typing in a dialog on top is not typing in this one.
              event.stopPropagation();
              if ((event.target as Element).matches(TYPED_FIELDS)) setTyped(true);
            }}
            onSubmit={(event) => {
              event.preventDefault();
              // React hands events up through portals, so this would also submit a dialog underneath.
              event.stopPropagation();
              if (!submit?.busy && !isDisabled) submit?.run();
            }}
          >
            <header>
              <RadixDialog.Title>{title}</RadixDialog.Title>
              <RadixDialog.Description>{description}</RadixDialog.Description>
            </header>
            <div className="dialog-body stack">
              <CountConflicts value={countConflicts}>{children}</CountConflicts>
              <ErrorNote error={error} />
            </div>
            <footer className="row">
              {conflicts > 0 && (
                <p className="grow faint" role="status">
                  To save, first choose which value to keep.
                </p>
              )}
              {isRefused && (
                <p className="grow faint" role="status">
                  {submit
                    ? 'To discard what you entered, press Cancel.'
                    : 'It cannot be shown again. To close it, press Done.'}
                </p>
              )}
              <Button onClick={onClose}>{submit ? 'Cancel' : 'Done'}</Button>
              {submit && (
                <Button type="submit" variant="primary" busy={submit.busy} disabled={isDisabled}>
                  {submit.label}
                </Button>
              )}
            </footer>
            <IconButton label="Close" icon={X} onClick={onClose} />
          </form>
        </RadixDialog.Content>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

/** `children` is the button that opens it. */
export function Menu({ items, children }: { items: UserAction[]; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
          {items.map(({ title, icon: Icon, disabled, run }) => (
            <DropdownMenu.Item key={title} className="row" disabled={disabled} onSelect={run}>
              {Icon && <Icon />}
              {title}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MoreMenu({ items, label = 'More actions' }: { items: UserAction[]; label?: string }): ReactNode {
  return (
    <Menu items={items}>
      <IconButton label={label} icon={Ellipsis} />
    </Menu>
  );
}

interface PopoverProps {
  label: string;
  trigger: ReactNode;
  children: ReactNode;
}

export function Popover({ label, trigger, children }: PopoverProps): ReactNode {
  return (
    <RadixPopover.Root>
      <RadixPopover.Trigger asChild>{trigger}</RadixPopover.Trigger>
      <RadixPopover.Portal>
        <RadixPopover.Content className="popover stack" aria-label={label} sideOffset={4} collisionPadding={8}>
          <h2>{label}</h2>
          {children}
        </RadixPopover.Content>
      </RadixPopover.Portal>
    </RadixPopover.Root>
  );
}
