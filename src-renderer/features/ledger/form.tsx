// What the ledger's dialogs share.
import { type ReactNode, useState } from 'react';
import { type Role, ROLES } from '../../../src-main/model/ledger';
import { useWork } from '../../rpc/useWork';
import { toggled } from '../../ui/Choice';
import { Dialog } from '../../ui/overlays';
import { capitalized } from './labels';
import { useProject } from './project';

type Bind<Values> = <Name extends keyof Values>(
  name: Name,
) => { value: Values[Name]; onChange: (value: Values[Name]) => void };

export function useForm<Values extends object>(initial: Values): [Values, Bind<Values>] {
  const [values, setValues] = useState(initial);
  return [
    values,
    (name) => ({ value: values[name], onChange: (value) => setValues((old) => ({ ...old, [name]: value })) }),
  ];
}

/** Null for an empty field. A comma may be a decimal or a separator, so it is not guessed at. */
export function numberIn(text: string, label: string): number | null {
  if (text.trim() === '') return null;
  if (Number.isFinite(Number(text))) return Number(text);
  throw new Error(`${label} must be a number, with a point for decimals.`);
}

interface FormDialogProps<Result> {
  title: string;
  description: string;
  verb: string;
  ready?: boolean;
  wide?: boolean;
  work: (call: { signal: AbortSignal }) => Promise<Result>;
  /** The dialog to show next, if any. */
  then?: (result: Result) => ReactNode | void;
  children?: ReactNode;
}

export function FormDialog<Result>({ verb, ready = true, work, then, ...rest }: FormDialogProps<Result>): ReactNode {
  const { show } = useProject();
  const { mutate, error, isPending } = useWork(
    async (call) => work(call),
    (result) => show(then?.(result) ?? undefined),
  );
  return (
    <Dialog
      {...rest}
      error={error}
      onClose={() => show()}
      submit={{ label: verb, busy: isPending, disabled: !ready, run: mutate }}
    />
  );
}

export function RolesField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: Role[];
  onChange: (roles: Role[]) => void;
}): ReactNode {
  return (
    <fieldset className="ledger-roles">
      <legend>{label}</legend>
      {ROLES.map((role) => (
        <label key={role} className="row">
          <input
            type="checkbox"
            checked={value.includes(role)}
            onChange={() => onChange(ROLES.filter((one) => toggled(value, role).includes(one)))}
          />
          {capitalized(role)}
        </label>
      ))}
    </fieldset>
  );
}
