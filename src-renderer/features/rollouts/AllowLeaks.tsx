import type { ReactNode } from 'react';
import { errorMessage } from '../../../src-main/lib/errors';
import { Choice } from '../../ui/Choice';

interface AllowLeaksProps {
  /** The error of the last attempt. */
  error: unknown;
  allowed: boolean;
  onChange: (allowed: boolean) => void;
}

/** Is offered only once the leaks have been refused, and so listed. */
export function AllowLeaksField({ error, allowed, onChange }: AllowLeaksProps): ReactNode {
  if (!allowed && !errorMessage(error).includes('--allow-leaks')) return null;
  return <Choice label="Allow the leaks" hint="Every report will say so." checked={allowed} onChange={onChange} />;
}
