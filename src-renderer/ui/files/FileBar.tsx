import { Code2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../Button';
import { PathText } from './PathText';

export function FileBar({ path, children }: { path: string; children?: ReactNode }): ReactNode {
  return (
    <header className="file-bar bar">
      <h2 className="mono truncate" title={path}>
        <PathText path={path} />
      </h2>
      {children}
    </header>
  );
}

/** Switches a file that has a preview to its text. */
export function SourceToggle({ on, onChange }: { on: boolean; onChange: (on: boolean) => void }): ReactNode {
  return <IconButton label="Source" icon={Code2} aria-pressed={on} onClick={() => onChange(!on)} />;
}
