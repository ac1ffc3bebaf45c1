import { useQuery } from '@tanstack/react-query';
import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { relativeToRoot, withRelativePaths } from '../../../../src-main/lib/paths';
import { Badge, Loaded } from '../../../ui/feedback';
import { sessionQueries } from '../queries';
import { type FoldableEntryProps, SearchExcerpt } from './entries';

interface ToolEntryProps extends FoldableEntryProps {
  session: string;
  root: string;
  onOpenFile: (path: string) => void;
}

function ToolDetail({ row, query, session, root, onOpenFile }: ToolEntryProps): ReactNode {
  const use = useQuery(sessionQueries.toolUse({ session, key: row.key }));
  const paths = [...new Set(row.tool?.paths)].flatMap((path) => relativeToRoot(root, path) || []);
  return (
    <div className="step-detail stack">
      {paths.map((path) => (
        <button
          key={path}
          type="button"
          className="link mono truncate"
          title="Show this file"
          onClick={() => onOpenFile(path)}
        >
          {path}
        </button>
      ))}
      <Loaded query={use}>
        {({ input, output }) => (
          <>
            <SearchExcerpt text={input} query={query} />
            <pre className="output" tabIndex={0} aria-label="Input">
              {input}
            </pre>
            <pre className="output" tabIndex={0} aria-label="Output">
              {output || <i>No output</i>}
            </pre>
          </>
        )}
      </Loaded>
    </div>
  );
}

export function ToolEntry(props: ToolEntryProps): ReactNode {
  const { row, root, open, onToggle } = props;
  const status = row.tool?.status ?? 'done';
  return (
    <>
      <button type="button" className="step row" aria-expanded={open} onClick={onToggle}>
        {open ? <ChevronDown /> : <ChevronRight />}
        <strong>{row.tool?.name}</strong>
        <span className="grow mono truncate">{withRelativePaths(row.text, root)}</span>
        {status !== 'done' && <Badge tone={status === 'failed' ? 'bad' : 'warn'}>{status}</Badge>}
      </button>
      {open && <ToolDetail {...props} />}
    </>
  );
}
