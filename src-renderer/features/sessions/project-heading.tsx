import { Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import { baseName } from '../../../src-main/lib/paths';
import type { ListRow } from '../../ui/RowList';

export const describeProject = (root: string): string => baseName(root) || 'Unknown project';

/** The heading of a project's rows in a list. `total` counts them, in words. */
export function projectHeading(root: string, total: string): ListRow {
  const content = (): ReactNode => (
    <>
      <Folder />
      <h2>{describeProject(root)}</h2>
      <span className="grow faint truncate">{root}</span>
      <span className="faint">{total}</span>
    </>
  );
  return { key: `project ${root}`, content };
}
