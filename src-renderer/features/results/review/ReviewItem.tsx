import { useMutation, useQuery } from '@tanstack/react-query';
import { Check, Minus, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Decision } from '../../../../src-main/features/grading/shared/verdict';
import { NOT_BLIND, type ReviewEntry } from '../../../../src-main/features/results/shared/agreement';
import { api } from '../../../rpc/client';
import { useCommands } from '../../../state/commands';
import { useEntered } from '../../../state/entered';
import { Button } from '../../../ui/Button';
import { Callout, ErrorNote, Loaded } from '../../../ui/feedback';
import { ReviewEvidence } from './ReviewEvidence';

type PersonVerdict = Decision['verdict'];
const CHOICES = [
  { verdict: 'pass', label: 'Pass', keys: 'p', icon: Check },
  { verdict: 'fail', label: 'Fail', keys: 'f', icon: X },
  { verdict: 'not-applicable', label: 'Not applicable', keys: 'x', icon: Minus },
] as const;

/** A key that is held down would decide items that nobody has read. */
function ignoreHeldKey(event: KeyboardEvent): void {
  const typing = event.target instanceof HTMLInputElement;
  if (event.repeat && !typing && CHOICES.some(({ keys }) => keys === event.key)) event.preventDefault();
}

interface ReviewItemProps {
  entry: ReviewEntry;
  /** The verdict that the person gave a moment ago. */
  given?: PersonVerdict;
  onDecided: (verdict: PersonVerdict) => void;
}

export function ReviewItem({ entry, given, onDecided }: ReviewItemProps): ReactNode {
  const { result, item, text, source, dimension } = entry;
  // Under no topic: neither a delivery nor the version that it was graded on ever changes.
  const query = useQuery({
    queryKey: ['review-item', result, item],
    queryFn: ({ signal }) => api.review.get({ result, item }, { signal }),
  });
  const [reason, setReason] = useEntered(`reason in review ${result} ${item}`, '');
  const reasonField = useRef<HTMLInputElement>(null);
  const decide = useMutation({
    mutationFn: (verdict: PersonVerdict) => api.review.decide({ result, item, verdict, reason }),
    onSuccess(_, verdict) {
      setReason(undefined);
      onDecided(verdict);
    },
  });
  const disabled = !query.data || decide.isPending;
  useCommands([
    ...CHOICES.map(({ verdict, keys }) => ({
      title: `Decide: ${verdict}`,
      keys,
      disabled,
      run: () => decide.mutate(verdict),
    })),
    { title: 'Give a reason', keys: 'r', run: () => reasonField.current?.focus() },
  ]);
  useEffect(() => {
    addEventListener('keydown', ignoreHeldKey, { capture: true });
    return () => removeEventListener('keydown', ignoreHeldKey, { capture: true });
  }, []);
  const quote = query.data?.item.basis?.quote;

  return (
    <>
      <header className="review-item stack">
        <div>
          <h2 className="verbatim">{text}</h2>
          <p className="faint truncate" title={quote}>
            {source} · {dimension}
            {quote && ` · rests on “${quote}”`}
          </p>
        </div>
        <div className="row">
          {CHOICES.map(({ verdict, label, ...looks }) => (
            <Button
              key={verdict}
              aria-pressed={verdict === given}
              repeats={false}
              disabled={disabled}
              onClick={() => decide.mutate(verdict)}
              {...looks}
            >
              {label}
            </Button>
          ))}
          <input
            ref={reasonField}
            className="control grow"
            aria-label="Reason"
            placeholder="A reason, if you like (R)"
            value={reason}
            onChange={({ target }) => setReason(target.value)}
            onKeyDown={({ key, currentTarget }) => (key === 'Enter' || key === 'Escape') && currentTarget.blur()}
          />
        </div>
        {entry.seen && <Callout tone="warn">{NOT_BLIND}</Callout>}
        <ErrorNote error={decide.error} />
      </header>
      <Loaded query={query}>{(evidence) => <ReviewEvidence evidence={evidence} />}</Loaded>
    </>
  );
}
