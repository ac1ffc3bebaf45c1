import { BadgeCheck, Check, PencilLine } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TaskStatus } from '../../../src-main/features/tasks/shared/task';
import { Badge } from '../../ui/feedback';

const STYLES = {
  draft: { tone: 'neutral', icon: PencilLine, hint: 'Not checked since its last edit' },
  checked: { tone: 'accent', icon: Check, hint: 'The check found no problem' },
  approved: { tone: 'good', icon: BadgeCheck, hint: 'Checked, and approved by a person' },
} as const;

export function StatusBadge({ status }: { status: TaskStatus }): ReactNode {
  return <Badge {...STYLES[status]}>{status}</Badge>;
}
