import { CircleAlert, CircleCheck, CircleDashed, CircleHelp, CircleSlash, CircleUser, OctagonX } from 'lucide-react';
import type { ReactNode } from 'react';
import { isDoubtful, type WorkspaceFile } from '../../../src-main/features/replay/shared/workspace';
import { Badge } from '../../ui/feedback';

type CertaintyFacts = Pick<WorkspaceFile, 'certainty' | 'decision' | 'conflict' | 'doubtful' | 'changedLater'> & {
  blocks?: boolean;
};

// Each has its own shape as well as its own colour.
const STYLES = {
  verified: { icon: CircleCheck, tone: 'good' },
  inferred: { icon: CircleDashed, tone: 'neutral' },
  doubtful: { icon: CircleAlert, tone: 'warn' },
  unknown: { icon: CircleHelp, tone: 'bad' },
  conflict: { icon: OctagonX, tone: 'bad' },
  supplied: { icon: CircleUser, tone: 'accent' },
  dropped: { icon: CircleSlash, tone: 'neutral' },
} as const;

function classifyFile(file: CertaintyFacts): keyof typeof STYLES {
  if (file.decision) return file.decision;
  if (file.conflict || file.blocks) return 'conflict';
  return file.certainty === 'inferred' && isDoubtful(file) ? 'doubtful' : file.certainty;
}

export function CertaintyIcon({ file }: { file: CertaintyFacts }): ReactNode {
  const state = classifyFile(file);
  const { icon: Icon, tone } = STYLES[state];
  return <Icon className="toned" data-tone={tone} role="img" aria-label={state} />;
}

export function CertaintyBadge({ file }: { file: CertaintyFacts }): ReactNode {
  return <Badge {...STYLES[classifyFile(file)]}>{classifyFile(file)}</Badge>;
}
