import type { ReactNode } from 'react';

export function ProjectScreen({ id }: { id: string }): ReactNode {
  return id;
}
