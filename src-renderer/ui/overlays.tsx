// Dialogs, menus and popovers.
import { Ellipsis, X } from 'lucide-react';
import { Dialog as RadixDialog, DropdownMenu, Popover as RadixPopover } from 'radix-ui';
import { type ReactNode, useRef } from 'react';
import { Button, IconButton, type UserAction } from './Button';
import { ErrorNote } from './feedback';

export interface DialogProps {
  title: string;
  description: ReactNode;
  onClose: () => void;
  /** The main button, which Enter presses too. */
  submit?: { label: string; run: () => void; busy?: boolean; disabled?: boolean };
  error?: unknown;
  wide?: boolean;
  children?: ReactNode;
}

export function Dialog({ title, description, onClose, submit, error, wide, children }: DialogProps): ReactNode {
  const opener = useRef(document.activeElement);
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className="scrim" />
        <RadixDialog.Content
          className="dialog"
          data-wide={wide || undefined}
          // A stray click must not throw away what was typed, or cancel the work.
          onInteractOutside={(event) => submit && event.preventDefault()}
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
        >
          <form
            onSubmit={(event) => {
              event.preventDefault();
              // React hands events up through portals, so this would also submit a dialog underneath.
              event.stopPropagation();
              submit?.run();
            }}
          >
            <header>
              <RadixDialog.Title>{title}</RadixDialog.Title>
              <RadixDialog.Description>{description}</RadixDialog.Description>
            </header>
            <div className="dialog-body stack">
              {children}
              <ErrorNote error={error} />
            </div>
            <footer className="row">
              <Button onClick={onClose}>{submit ? 'Cancel' : 'Done'}</Button>
              {submit && (
                <Button type="submit" variant="primary" busy={submit.busy} disabled={submit.disabled}>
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
