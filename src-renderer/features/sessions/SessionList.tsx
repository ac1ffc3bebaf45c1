import { Download, MessagesSquare } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { FoundSession, SessionSummary } from '../../../src-main/features/sessions/shared/session';
import { groupBy } from '../../../src-main/lib/collections';
import { baseName } from '../../../src-main/lib/paths';
import { count } from '../../../src-main/lib/words';
import { describeAge } from '../../lib/time';
import type { api, RouteOutput } from '../../rpc/client';
import { links } from '../../state/route';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { NoticesBadge, ScriptedBadge } from './badges';
import { importLogs } from './importing';
import { projectHeading } from './project-heading';

type DatedRow = ListRow & { root: string; time: number };

function importedRow({ id, root, title, format, requests, lastTime, scripted, notices }: SessionSummary): DatedRow {
  const content = (): ReactNode => (
    <>
      <MessagesSquare />
      <strong className="truncate">{title}</strong>
      {scripted && <ScriptedBadge />}
      <NoticesBadge notices={notices} />
      <span className="grow" />
      <ListCell width={100}>{format}</ListCell>
      <ListCell width={100} end>
        {count(requests, 'request')}
      </ListCell>
      <ListCell width={110} end>
        {describeAge(lastTime)}
      </ListCell>
    </>
  );
  return { key: id, root, time: lastTime, content, open: links.session(id) };
}

function foundRow({ log, nativeId, root, title, format, modified }: FoundSession): DatedRow {
  const content = (): ReactNode => (
    <>
      <Download />
      <span className="grow truncate toned" data-tone="neutral" title={`Import ${log}`}>
        {title || baseName(log)}
      </span>
      <ListCell width={100}>{format}</ListCell>
      <ListCell width={100} end>
        not imported
      </ListCell>
      <ListCell width={110} end>
        {describeAge(modified)}
      </ListCell>
    </>
  );
  return {
    key: `${log} ${nativeId}`,
    root,
    time: modified,
    content,
    open: () => importLogs({ paths: [log], nativeId }),
  };
}

/** By project, with the most recent work first. */
export function SessionList({
  imported,
  found,
}: {
  imported: RouteOutput<typeof api.sessions.list>;
  found: FoundSession[];
}): ReactNode {
  const rows = useMemo(() => {
    const newestFirst = [...imported.map(importedRow), ...found.map(foundRow)].sort((a, b) => b.time - a.time);
    const projectRoots = new Map(imported.map(({ root, projectRoot }) => [root, projectRoot]));
    const projects = groupBy(newestFirst, ({ root }) => projectRoots.get(root) ?? root);
    return [...projects].flatMap(([root, sessions]) => [
      projectHeading(root, count(sessions.length, 'session')),
      ...sessions,
    ]);
  }, [imported, found]);
  return <RowList label="Sessions by project" rows={rows} />;
}
