import type { ReactNode } from 'react';

export function StudyScreen({ id }: { id: string }): ReactNode {
  return id;
}
