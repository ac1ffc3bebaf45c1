import type { ReactNode } from 'react';

export function AuditsScreen(): ReactNode {
  return null;
}
