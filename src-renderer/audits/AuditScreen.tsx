import type { ReactNode } from 'react';

export function AuditScreen({ id }: { id: string }): ReactNode {
  return id;
}
