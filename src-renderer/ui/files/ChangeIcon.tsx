import { SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FileChange } from '../../../src-main/platform/folders/shared/views';

const STYLES = {
  added: { icon: SquarePlus, tone: 'good' },
  removed: { icon: SquareMinus, tone: 'bad' },
  changed: { icon: SquareDot, tone: 'accent' },
} as const;

export function ChangeIcon({ change, when = '' }: Pick<FileChange, 'change'> & { when?: string }): ReactNode {
  const { icon: Icon, tone } = STYLES[change];
  const label = `${change} ${when}`.trim();
  return (
    <Icon className="toned" data-tone={tone} role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}
