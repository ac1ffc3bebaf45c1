import { useQuery } from '@tanstack/react-query';
import { Download, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../src-main/model/words';
import { read } from '../../rpc/queries';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { Badge } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { ExportDialog } from './ExportReportDialog';
import { REPORT_COMMANDS, reportTabs } from './tabs';

/** The report on a verdict table from elsewhere. `id` is the table's path. */
export function TableScreen({ id }: { id: string }): ReactNode {
  const source = { verdicts: id };
  // No event tells of a change to the file, so it is read anew at each visit.
  const query = useQuery({ ...read.report(source), gcTime: 0 });
  const [exporting, setExporting] = useState(false);
  useCommands([...REPORT_COMMANDS, { title: 'Export the report…', keys: 'e', run: () => setExporting(true) }]);
  const labels = query.data && <Badge hint={id}>table of {count(query.data.verdicts, 'verdict')}</Badge>;
  const actions = (
    <>
      <Button variant="quiet" icon={RefreshCw} busy={query.isFetching} onClick={() => void query.refetch()}>
        Read it again
      </Button>
      <Button icon={Download} keys="e" disabled={!query.data} onClick={() => setExporting(true)}>
        Export…
      </Button>
    </>
  );
  return (
    <Screen
      title={query.data?.title ?? 'Verdict table'}
      parent={{ title: 'Results', href: links.results() }}
      {...{ labels, actions }}
    >
      <Tabs
        label="Report"
        value={useParam('tab')}
        tabs={reportTabs(source, query)}
        onChange={(tab) => setParams({ tab })}
      />
      {exporting && <ExportDialog source={source} onClose={() => setExporting(false)} />}
    </Screen>
  );
}
