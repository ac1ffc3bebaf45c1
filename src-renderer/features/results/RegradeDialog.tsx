import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { describeShare, REGRADE_SCOPES } from '../../../src-main/features/grading/shared/verdict';
import { count } from '../../../src-main/lib/words';
import { describeEstimate, describeUsage } from '../../../src-main/platform/llm/shared/settings';
import { api } from '../../rpc/client';
import { saveNow } from '../../rpc/saves';
import { useWork } from '../../rpc/useWork';
import { links, navigate } from '../../state/route';
import { RadioGroup } from '../../ui/Choice';
import { ReportDialog } from '../../ui/dialogs';
import { Dialog } from '../../ui/overlays';
import { SandboxFields, useSandboxAccess } from '../../ui/SandboxFields';
import { JudgesNote } from '../models/JudgesNote';
import { modelsQuery } from '../models/queries';
import { type ResultDetail, resultQueries } from './queries';

type Scope = (typeof REGRADE_SCOPES)[number];

const SCOPES: Record<Scope, { label: string; hint: string }> = {
  judged: { label: 'Judged items', hint: 'The judges’ verdicts replace the earlier ones.' },
  ungraded: { label: 'Ungraded items', hint: 'Only what the grader could not decide.' },
  opinion: { label: 'A second opinion', hint: 'It counts towards agreement, and changes no verdict.' },
  latest: { label: 'Every item of the task as it is now', hint: 'It makes a new result, and this one stays.' },
};

export function RegradeDialog({ result, onClose }: { result: ResultDetail; onClose: () => void }): ReactNode {
  const { id } = result;
  const [items] = useState(result.items);
  const [chosen, setChosen] = useState<Scope>();
  const [noSandbox, setNoSandbox] = useState(false);
  const hasJudge = !!useQuery(modelsQuery).data?.roles.judge.length;
  const judged = hasJudge && items.some(({ votes, reviewable }) => votes ?? reviewable);
  const ungraded = items.some((item) => (item.grader ?? item).verdict === 'ungraded');
  const options = {
    judged: { ...SCOPES.judged, disabled: !judged },
    ungraded: { ...SCOPES.ungraded, disabled: !ungraded },
    opinion: { ...SCOPES.opinion, disabled: !judged },
    latest: SCOPES.latest,
  };
  const fallback = judged ? 'judged' : 'latest';
  const scope = chosen ?? (ungraded ? 'ungraded' : fallback);
  const { mutate, data, error, isPending, isIdle } = useWork((call) =>
    saveNow().then(() => api.results.regrade({ id, scope, noSandbox, ...useSandboxAccess.getState() }, call)),
  );
  const estimate = useQuery({ ...resultQueries.estimate({ id, scope }), enabled: hasJudge && isIdle });

  if (data) {
    const changed = data.items.filter((item) => items.find((old) => old.id === item.id)?.verdict !== item.verdict);
    const used = data.usage ? ` The judges took ${describeUsage(data.usage)}.` : '';
    const report = {
      summary: `${count(changed.length, 'verdict')} changed: ${describeShare(data.score)}.${used}`,
      warnings: data.warnings.filter((warning) => !result.warnings.includes(warning)),
    };
    return (
      <ReportDialog
        title="Regraded"
        report={report}
        onClose={data.id === id ? onClose : () => navigate(links.result(data.id))}
      />
    );
  }
  return (
    <Dialog
      title="Regrade this delivery"
      description="The library’s copy is graded again. No agent runs, and your decisions on this result stay."
      submit={{ label: 'Regrade', busy: isPending, run: mutate }}
      error={error ?? estimate.error}
      onClose={onClose}
    >
      <RadioGroup<Scope> label="What to grade" options={options} value={scope} onChange={setChosen} />
      <JudgesNote />
      {estimate.data && <p className="faint">{describeEstimate(estimate.data)}</p>}
      <SandboxFields off={noSandbox} onOff={setNoSandbox} />
    </Dialog>
  );
}
