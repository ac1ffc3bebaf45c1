import type { ReactNode } from 'react';
import { Panes } from '../layout';

/** A tree of files beside the one that is open. */
export function FileBrowser({ tree, children }: { tree: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Panes
      name="files"
      panes={[
        { label: 'Files', share: 29, minWidth: 150, content: tree },
        { label: 'File', share: 71, minWidth: 220, content: children },
      ]}
    />
  );
}
