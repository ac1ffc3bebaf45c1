import { useQuery } from '@tanstack/react-query';
import { Download, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { ActionButton, Button } from '../../ui/Button';
import { PathDialog } from '../../ui/dialogs';
import { Badge } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { ExportReportDialog } from './ExportReportDialog';
import { reportQueries } from './queries';
import { buildReportTabs, REPORT_COMMANDS } from './tabs';

/** The report on an external verdict table. `id` is the table's path. */
export function TableScreen({ id }: { id: string }): ReactNode {
  const source = { verdicts: id };
  // No event announces a change to the file, so each visit reads it again.
  const query = useQuery({ ...reportQueries.get(source), gcTime: 0 });
  const [exporting, setExporting] = useState(false);
  const exportReport = { title: 'Export the report…', keys: 'e', run: () => setExporting(true) };
  useCommands([...REPORT_COMMANDS, exportReport]);
  const labels = query.data && <Badge hint={id}>table of {count(query.data.verdicts, 'verdict')}</Badge>;
  const actions = (
    <>
      <Button variant="quiet" icon={RefreshCw} busy={query.isFetching} onClick={() => void query.refetch()}>
        Read it again
      </Button>
      <ActionButton {...exportReport} title="Export…" icon={Download} disabled={!query.data} />
    </>
  );
  return (
    <Screen
      title={query.data?.title ?? 'Verdict table'}
      parent={{ title: 'Results', href: links.results() }}
      {...{ labels, actions }}
    >
      <Tabs label="Report" tabs={buildReportTabs(source, query)} />
      {exporting && <ExportReportDialog source={source} onClose={() => setExporting(false)} />}
    </Screen>
  );
}

export function VerdictTableDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <PathDialog
      title="Score a verdict table"
      description="A CSV file with the columns setup, task, round, item, source, dimension and verdict. It is only read."
      field={{ label: 'Verdict table', kind: 'file' }}
      verb="Score"
      onClose={onClose}
      // A bad row is named here, where the path can still be changed.
      work={(verdicts, call) => api.reports.get({ verdicts }, call).then(() => navigate(links.table(verdicts)))}
    />
  );
}
