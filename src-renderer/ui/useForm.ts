import { useState } from 'react';

type Bind<Values> = <Name extends keyof Values>(name: Name) => FieldProps<Values[Name]>;

export interface FieldProps<Value> {
  value: Value;
  problem?: string;
  onChange: (value: Value) => void;
}

/** A form's values, and a function that gives the props for one of its fields. */
export function useForm<Values extends object>(initial: Values): [Values, Bind<Values>] {
  const [values, setValues] = useState(initial);
  return [
    values,
    (name) => ({ value: values[name], onChange: (value) => setValues((old) => ({ ...old, [name]: value })) }),
  ];
}
