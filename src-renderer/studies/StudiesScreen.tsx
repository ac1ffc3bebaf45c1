import type { ReactNode } from 'react';

export function StudiesScreen(): ReactNode {
  return null;
}
