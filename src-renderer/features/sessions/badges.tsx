import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeNotice, isActionable, type Notice } from '../../../src-main/features/sessions/shared/session';
import { count } from '../../../src-main/lib/words';
import { toWindowWording } from '../../lib/window-wording';
import { Badge } from '../../ui/feedback';

export function ScriptedBadge(): ReactNode {
  return (
    <Badge hint="A real agent ran the tools, but a script played the model. It shows no model’s behaviour.">
      scripted
    </Badge>
  );
}

/** The workbench lists every notice. A row is marked only for those that the user can act on. */
export function NoticesBadge(props: { notices: Notice[] }): ReactNode {
  const notices = props.notices.filter(isActionable);
  return (
    notices.length > 0 && (
      <Badge tone="warn" icon={TriangleAlert} hint={toWindowWording(notices.map(describeNotice).join('\n'))}>
        {count(notices.length, 'notice')}
      </Badge>
    )
  );
}
