import { useState } from 'react';

type Bind<Values> = <Name extends keyof Values>(name: Name) => FieldProps<Values[Name]>;

export interface FieldProps<Value> {
  value: Value;
  problem?: string;
  onChange: (value: Value) => void;
}

/**
 * A form's values, and a function that gives the props for one of its fields. A field follows `saved` until it is
 * edited, so that saving the form does not undo what was changed elsewhere meanwhile.
 */
export function useForm<Values extends object>(saved: Values): [Values, Bind<Values>] {
  const [edited, setEdited] = useState<Partial<Values>>({});
  const values = { ...saved, ...edited };
  return [
    values,
    (name) => ({ value: values[name], onChange: (value) => setEdited((old) => ({ ...old, [name]: value })) }),
  ];
}
