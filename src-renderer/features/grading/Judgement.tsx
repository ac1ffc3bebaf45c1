import { Split } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Vote } from '../../../src-main/features/grading/shared/verdict';
import { count } from '../../../src-main/lib/words';
import { Badge, withCode } from '../../ui/feedback';
import { VerdictMark } from './verdicts';

const QUOTE = /^(?!Not found: |Looked at: )(.+?): “(.*)”$/;

/** A vote's first line is the model's own words, so only the lines after it can be quotes that code has found. */
function listVerifiedQuotes(votes: Vote[]): string[] {
  return votes.flatMap(({ verdict, evidence }) => (verdict === 'ungraded' ? [] : evidence.split('\n').slice(1)));
}

function Reasons({ evidence, votes }: { evidence: string; votes: Vote[] }): ReactNode {
  const found = listVerifiedQuotes(votes);
  return (
    <div className="reasons stack">
      {evidence.split('\n').map((line, index) => {
        const [, place, text] = (found.includes(line) && QUOTE.exec(line)) || [];
        if (text === undefined) return <p key={index}>{withCode(line)}</p>;
        return (
          <figure key={index} className="judge-quote">
            <blockquote className="mono">{text}</blockquote>
            <figcaption className="faint">{place}</figcaption>
          </figure>
        );
      })}
    </div>
  );
}

/** A judge that gave no verdict has not disagreed. */
export function Disagreement({ votes = [] }: { votes?: Vote[] }): ReactNode {
  const total = (verdict: Vote['verdict']): number => votes.filter((vote) => vote.verdict === verdict).length;
  if (total('pass') === 0 || total('fail') === 0) return null;
  return (
    <Badge tone="warn" icon={Split}>
      judges disagree: {total('pass')} pass, {total('fail')} fail
    </Badge>
  );
}

/** The evidence of a judged item, and each vote behind it. */
export function Judgement({ evidence, votes }: { evidence: string; votes: Vote[] }): ReactNode {
  const [only] = votes;
  return (
    <>
      <Reasons {...{ evidence, votes }} />
      {only && votes.length === 1 ? (
        <p className="faint">
          Judged by {only.judge} ({only.model})
        </p>
      ) : (
        <ul className="judge-votes card" aria-label={count(votes.length, 'vote')}>
          {votes.map((vote, index) => (
            <li key={index}>
              <details>
                <summary>
                  <VerdictMark verdict={vote.verdict} /> <strong>{vote.judge}</strong>{' '}
                  <span className="faint">{vote.model}</span>{' '}
                  {vote.failure && <Badge tone="warn">{vote.failure}</Badge>}
                </summary>
                <Reasons evidence={vote.evidence} votes={[vote]} />
              </details>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
