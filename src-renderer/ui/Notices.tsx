import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../../src-main/lib/words';
import { Button } from './Button';
import { Warnings } from './dialogs';
import { Popover } from './overlays';

/** Stands in a screen's header for as long as there is something to know. */
export function Notices({ about, notices }: { about: string; notices: string[] }): ReactNode {
  const distinct = [...new Set(notices)];
  if (distinct.length === 0) return null;
  const trigger = (
    <Button variant="quiet">
      <TriangleAlert className="toned" data-tone="warn" />
      {count(distinct.length, 'notice')}
    </Button>
  );
  return (
    <Popover label={`Notices about ${about}`} trigger={trigger}>
      <Warnings warnings={distinct} />
    </Popover>
  );
}
