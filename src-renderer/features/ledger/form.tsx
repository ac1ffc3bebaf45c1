// What the ledger's dialogs share.
import type { ReactNode } from 'react';
import { LEDGER_ROLES, type LedgerRole } from '../../../src-main/features/ledger/shared/records';
import { toggleItem } from '../../lib/lists';
import { ConflictNote } from '../../ui/ConflictNote';
import { ActionDialog, type ActionDialogProps } from '../../ui/dialogs';
import type { FieldProps } from '../../ui/useForm';
import { formatLabel } from './labels';
import { useProject } from './project';

/** Null for an empty field. A comma may be a decimal or a separator, so it is not guessed at. */
export function parseNumberField(text: string, label: string): number | null {
  if (text.trim() === '') return null;
  if (Number.isFinite(Number(text))) return Number(text);
  throw new Error(`${label} must be a number, with a point for decimals.`);
}

interface LedgerDialogProps<Result> extends Omit<ActionDialogProps<Result>, 'disabled' | 'onDone' | 'onClose'> {
  ready?: boolean;
  /** The dialog to show next, if any. */
  then?: (result: Result) => ReactNode | void;
}

/** An `ActionDialog` in the project screen's one slot for a dialog. */
export function LedgerDialog<Result>({ ready = true, then, ...rest }: LedgerDialogProps<Result>): ReactNode {
  const { show } = useProject();
  const onDone = (result: Result): void => show(then?.(result) ?? undefined);
  return <ActionDialog {...rest} disabled={!ready} onDone={onDone} onClose={() => show()} />;
}

export function RolesField({
  label,
  value,
  conflict,
  onChange,
}: FieldProps<LedgerRole[]> & { label: string }): ReactNode {
  return (
    <fieldset className="ledger-roles">
      <legend>{label}</legend>
      {LEDGER_ROLES.map((role) => (
        <label key={role} className="row">
          <input
            type="checkbox"
            checked={value.includes(role)}
            onChange={() => onChange(LEDGER_ROLES.filter((other) => toggleItem(value, role).includes(other)))}
          />
          {formatLabel(role)}
        </label>
      ))}
      {conflict && <ConflictNote {...{ label, conflict }} describe={(roles) => roles.map(formatLabel).join(', ')} />}
    </fieldset>
  );
}
