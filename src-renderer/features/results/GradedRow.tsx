import { useMutation } from '@tanstack/react-query';
import { UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  briefEvidence,
  type Decision,
  type GradedItem,
  isCommandOutput,
} from '../../../src-main/features/grading/shared/verdict';
import { describeMoment } from '../../lib/time';
import { toWindowWording } from '../../lib/window-wording';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { useEntered } from '../../state/entered';
import { setParams } from '../../state/route';
import { Button, SegmentedControl } from '../../ui/Button';
import { Badge, ErrorNote } from '../../ui/feedback';
import { TextField } from '../../ui/fields';
import { scrollIntoView } from '../../ui/VirtualList';
import { Disagreement, Judgement } from '../grading/Judgement';
import { VerdictBadge, VerdictMark } from '../grading/verdicts';

const CHOICES = (['pass', 'fail', 'not-applicable'] as const).map((value) => ({ value, label: value }));

const MAX_REASON_LENGTH = 160;

/** A program says last why it failed. The first line, which says how it ended, is in the row above. */
const scrollToEnd = (output: HTMLElement | null): void => output?.scrollTo({ top: output.scrollHeight });

type EnteredDecision = Pick<Decision, 'verdict' | 'reason'>;

interface DecisionFormProps {
  result: string;
  item: GradedItem;
  entered: EnteredDecision;
  /** Undefined closes the form. */
  onChange: (entered: EnteredDecision | undefined) => void;
}

function DecisionForm({ result, item, entered, onChange }: DecisionFormProps): ReactNode {
  const { verdict, reason } = entered;
  const onClose = (): void => onChange(undefined);
  const decide = useMutation({
    mutationFn: () => api.results.decide({ id: result, item: item.id, verdict, reason }),
    onSuccess: onClose,
  });
  return (
    <form
      ref={scrollIntoView}
      className="stack card padded"
      aria-label="Your decision"
      onSubmit={(event) => {
        event.preventDefault();
        decide.mutate();
      }}
    >
      <div>
        <SegmentedControl
          label="Your verdict"
          value={verdict}
          options={CHOICES}
          onChange={(chosen) => onChange({ verdict: chosen, reason })}
        />
      </div>
      <TextField
        label="Reason"
        hint="The grader’s verdict is kept beside yours."
        autoFocus={!reason}
        value={reason}
        onChange={(typed) => onChange({ verdict, reason: typed })}
      />
      <ErrorNote error={decide.error} />
      <div className="row">
        <Button type="submit" variant="primary" busy={decide.isPending} disabled={!reason.trim()}>
          Save as {verdict}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </form>
  );
}

function ItemDetail({ result, item }: { result: string; item: GradedItem }): ReactNode {
  const [entered, setEntered] = useEntered<EnteredDecision | undefined>(`decision ${result} ${item.id}`, undefined);
  const start = (): void => setEntered(entered ?? { verdict: item.verdict === 'pass' ? 'fail' : 'pass', reason: '' });
  const grader = item.grader ?? item;
  const verb = item.verdict === 'ungraded' ? 'Decide' : 'Override';
  useCommands([{ title: `${verb} this item`, keys: 'o', run: start }]);
  return (
    <div className="findings stack">
      {item.decisions?.toReversed().map(({ verdict, reason, time }, index) => (
        <div key={index} role="group" aria-label="A person’s verdict">
          <p className="row">
            <VerdictBadge verdict={verdict} />
            <strong>{index === 0 ? 'A person' : 'A person, earlier'}</strong>
            <span className="faint">{describeMoment(time)}</span>
          </p>
          <p className="verbatim">{reason}</p>
        </div>
      ))}
      <div className="stack" role="group" aria-label="The grader’s verdict">
        <p className="row">
          <VerdictBadge verdict={grader.verdict} />
          <strong>Grader</strong>
          <span className="grow" />
          {item.file !== undefined && (
            <button type="button" className="link mono truncate" onClick={() => setParams({ file: undefined })}>
              {item.file}
              {item.line !== undefined && `:${item.line}`}
            </button>
          )}
        </p>
        {item.votes?.length ? (
          <Judgement evidence={grader.evidence} votes={item.votes} />
        ) : (
          <pre
            ref={isCommandOutput(briefEvidence(grader.evidence)) ? scrollToEnd : undefined}
            className="output"
            tabIndex={0}
          >
            {toWindowWording(grader.evidence)}
          </pre>
        )}
      </div>
      {entered ? (
        <DecisionForm {...{ result, item, entered }} onChange={setEntered} />
      ) : (
        <div>
          <Button icon={UserRound} keys="o" onClick={start}>
            {verb}…
          </Button>
        </div>
      )}
    </div>
  );
}

interface GradedRowProps {
  result: string;
  item: GradedItem;
  open: boolean;
  onOpen: () => void;
}

export function GradedRow({ result, item, open, onOpen }: GradedRowProps): ReactNode {
  return (
    <li ref={open ? scrollIntoView : undefined} className="graded">
      <button type="button" aria-expanded={open} onClick={onOpen}>
        <VerdictMark verdict={item.verdict} />
        <span className="grow">
          <span className="item-text">{item.text}</span>
          {(item.verdict === 'fail' || item.verdict === 'ungraded') && (
            <span className="miss-reason">{briefEvidence(toWindowWording(item.evidence), MAX_REASON_LENGTH)}</span>
          )}
          <span className="row wrap faint">
            {item.source} · {item.dimension}
            <Disagreement votes={item.votes} />
            {item.grader && <Badge icon={UserRound}>decided; grader: {item.grader.verdict}</Badge>}
          </span>
        </span>
      </button>
      {open && <ItemDetail result={result} item={item} />}
    </li>
  );
}
