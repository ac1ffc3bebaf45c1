import { useQuery } from '@tanstack/react-query';
import { ChartLine, CirclePause, Download, Ellipsis, Microscope, Play, RefreshCw, Tag, Trash2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Audit, AuditReport } from '../../../src-main/model/audit';
import { indexed } from '../../../src-main/model/audit/lists';
import { count } from '../../../src-main/model/words';
import { api } from '../../rpc/client';
import { removeShown } from '../../state/removal';
import { useCommands } from '../../state/commands';
import { links } from '../../state/route';
import { Button, IconButton } from '../../ui/Button';
import { ConfirmDialog, Warnings } from '../../ui/dialogs';
import { Badge, Empty, Loaded, withCode } from '../../ui/feedback';
import { Panes, Screen } from '../../ui/layout';
import { Menu } from '../../ui/overlays';
import { AuditDialog } from './AuditDialog';
import { JudgeBadges, StateBadge } from './badges';
import { ExportAuditDialog, LabelsDialog, ResultsDialog } from './dialogs';
import { ListPane } from './ListPane';
import { Measures } from './Measures';
import { readAudits } from './queries';
import { useSelection } from './selection';
import { StepsPane } from './StepsPane';
import { Timeline } from './AuditTimeline';

const PARENT = { title: 'Audits', href: links.audits() };

type Action = 'again' | 'results' | 'labels' | 'export' | 'remove';

function Finished({
  audit,
  given,
  onAddResults,
}: {
  audit: Audit;
  given: AuditReport;
  onAddResults: () => void;
}): ReactNode {
  const report = useMemo(() => indexed(given), [given]);
  const selection = useSelection(report);
  const work = (
    <>
      <Timeline steps={audit.steps} {...{ report, selection }} />
      <Panes
        name="audit-work"
        panes={[
          { label: 'List', share: 37, least: 220, content: <ListPane id={audit.id} {...{ report, selection }} /> },
          { label: 'Transcript', share: 63, least: 300, content: <StepsPane {...{ audit, report, selection }} /> },
        ]}
      />
    </>
  );
  return (
    <Panes
      name="audit"
      panes={[
        { label: 'Measures', share: 28, least: 310, content: <Measures {...{ report, onAddResults }} /> },
        { label: 'The work', share: 72, least: 520, content: work },
      ]}
    />
  );
}

function Unfinished({
  audit: { state, steps, error = '' },
  onResume,
}: {
  audit: Audit;
  onResume: () => void;
}): ReactNode {
  if (state === 'running') {
    return (
      <Empty icon={Microscope} title={`The judge is reading ${count(steps, 'step')}`}>
        Figures appear once it has read them all. You can leave this screen meanwhile.
      </Empty>
    );
  }
  const resume = (
    <Button variant="primary" icon={Play} onClick={onResume}>
      Go on…
    </Button>
  );
  return (
    <Empty icon={CirclePause} title="This audit stopped before the end" actions={resume}>
      {withCode(error)} The answers so far are kept, and will not be paid for again.
    </Empty>
  );
}

function OneAudit({ audit }: { audit: Audit }): ReactNode {
  const { id, title, report, state } = audit;
  const [opened, setOpened] = useState<Action>();
  const open = (action: Action) => () => setOpened(action);
  const shared = { audit, onClose: () => setOpened(undefined) };
  const dialogs: Record<Action, ReactNode> = {
    again: <AuditDialog target={audit.rollout ?? audit.session} earlier={audit} onClose={shared.onClose} />,
    results: <ResultsDialog {...shared} />,
    labels: <LabelsDialog {...shared} />,
    export: <ExportAuditDialog {...shared} />,
    remove: (
      <ConfirmDialog
        title="Remove this audit?"
        description="It goes to the trash, with its corrections. Its log stays, and so do the judge’s cached answers."
        verb="Remove"
        work={() => removeShown(() => api.audits.remove({ id }), links.audits())}
        onClose={shared.onClose}
      />
    ),
  };
  const items = [
    { title: 'Logged results…', icon: ChartLine, disabled: !report, run: open('results') },
    { title: 'Model, task and budget…', icon: Tag, run: open('labels') },
    { title: 'Audit again…', icon: RefreshCw, disabled: state === 'running', run: open('again') },
    { title: 'Remove this audit…', icon: Trash2, disabled: state === 'running', run: open('remove') },
  ];
  useCommands([{ title: 'Export the audit…', keys: 'e', disabled: !report, run: open('export') }, ...items]);
  const labels = (
    <>
      <Badge hint="The model that did the work">{audit.model}</Badge>
      <JudgeBadges {...audit} />
      <StateBadge {...audit} />
    </>
  );
  const actions = (
    <>
      <Menu items={items}>
        <IconButton label="More actions" icon={Ellipsis} />
      </Menu>
      <Button icon={Download} keys="e" disabled={!report} onClick={open('export')}>
        Export…
      </Button>
    </>
  );
  return (
    <Screen parent={PARENT} {...{ title, labels, actions }}>
      <div className="banners">
        <Warnings warnings={audit.warnings} />
      </div>
      {report ? (
        <Finished audit={audit} given={report} onAddResults={open('results')} />
      ) : (
        <Unfinished audit={audit} onResume={open('again')} />
      )}
      {opened && dialogs[opened]}
    </Screen>
  );
}

export function AuditScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(readAudits.one({ id }));
  if (query.data && !query.error) return <OneAudit audit={query.data} />;
  return (
    <Screen title="Audit" parent={PARENT}>
      <Loaded query={query}>{() => null}</Loaded>
    </Screen>
  );
}
