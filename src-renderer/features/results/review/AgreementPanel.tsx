import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Scale } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type Agreement as Figures,
  describeAgreement,
  type GraderComparison,
} from '../../../../src-main/features/results/shared/agreement';
import { count } from '../../../../src-main/lib/words';
import { links, setParams } from '../../../state/route';
import { Button, LinkButton } from '../../../ui/Button';
import { TableHead } from '../../../ui/DataTable';
import { Callout, Empty, Loaded } from '../../../ui/feedback';
import { ScrollPage, Section } from '../../../ui/layout';
import { reviewQueries } from '../queries';

function Rows({ groups }: { groups: Record<string, Figures> }): ReactNode {
  const filled = Object.entries(groups).filter(([name, { items }]) => items > 0 || name === 'All');
  return (
    <tbody>
      {filled.map(([name, figures]) => (
        <tr key={name}>
          <th scope="row">{name}</th>
          {[
            figures.items,
            figures.bothPass,
            figures.bothFail,
            figures.onlyFirst,
            figures.onlySecond,
            ...describeAgreement(figures),
          ].map((figure, column) => (
            <td key={column}>{figure.toLocaleString('en')}</td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}

function Pair({ comparison }: { comparison: GraderComparison }): ReactNode {
  const { first, second, all, source, dimension, notApplicable, disagreements } = comparison;
  const [one, other] = second === null ? ['the judge', 'you'] : ['the first', 'the second'];
  const columns = ['Items', 'Both pass', 'Both fail', `Only ${one}`, `Only ${other}`, 'Agreement', 'Kappa'];
  const hint =
    notApplicable > 0 ? `Without ${count(notApplicable, 'item')} that you called not applicable.` : undefined;
  return (
    <Section title={`${first} and ${second ?? 'you'}`} hint={hint}>
      <table className="agreement tally card">
        <TableHead columns={['By source and dimension', ...columns]} />
        <Rows groups={{ All: all }} />
        <Rows groups={source} />
        <Rows groups={dimension} />
      </table>
      {disagreements.length > 0 && (
        <details>
          <summary className="faint">{count(disagreements.length, 'disagreement')}, with verdicts in sight</summary>
          {disagreements.map(({ result, item, firstPasses }) => (
            <p key={`${result} ${item}`} className="faint">
              <a className="link mono" href={links.result(result, { item })}>
                {item}
              </a>{' '}
              in {result}: only {firstPasses ? one : other} passed it
            </p>
          ))}
        </details>
      )}
    </Section>
  );
}

export function AgreementPanel(): ReactNode {
  const [withOverrides, setWithOverrides] = useState(false);
  const query = useQuery({ ...reviewQueries.agreement({ withOverrides }), placeholderData: keepPreviousData });
  const actions = (
    <>
      <Button variant="primary" keys="q" onClick={() => setParams({ tab: 'queue' })}>
        Show the queue
      </Button>
      <LinkButton href={links.settings()}>Set up a judge</LinkButton>
    </>
  );
  return (
    <>
      <label className="bar">
        <input type="checkbox" checked={withOverrides} onChange={({ target }) => setWithOverrides(target.checked)} />
        Also count decisions made in sight of the verdict
      </label>
      <Loaded query={query}>
        {(comparisons) =>
          comparisons.length === 0 ? (
            <Empty icon={Scale} title="Nothing to compare yet" actions={actions}>
              Agreement needs an item that a judge has graded, and that you or a second judge decided too.
            </Empty>
          ) : (
            <ScrollPage className="settings-sheet" aria-busy={query.isPlaceholderData}>
              {withOverrides && (
                <Callout tone="warn">People override mostly where they disagree, which skews these figures.</Callout>
              )}
              {comparisons.map((comparison) => (
                <Pair key={`${comparison.first} ${comparison.second}`} comparison={comparison} />
              ))}
              <p className="faint">
                “Only” counts the items that one side passed and the other failed. Cohen’s kappa is 1 for full agreement
                and 0 for what chance gives. It is not defined where both gave one verdict to everything.
              </p>
            </ScrollPage>
          )
        }
      </Loaded>
    </>
  );
}
