import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/lib/words';
import { links } from '../../state/route';
import { ErrorNote } from '../../ui/feedback';
import { ModelOffer } from './ModelOffer';
import { modelsQuery } from './queries';

/** Says where deliveries will be sent, before they are. */
export function JudgesNote(): ReactNode {
  const { data: listing, error } = useQuery(modelsQuery);
  if (!listing) return <ErrorNote error={error} />;
  const { judge, votes } = listing.roles;
  return (
    <>
      <p className="faint">
        {judge.length > 0
          ? `Judged items go to ${judge.join(', ')}, for ${count(votes, 'vote')} each. `
          : 'No model is set up to judge, so any judged item stays ungraded. '}
        <a className="link" href={links.settings()}>
          Settings
        </a>
      </p>
      <ModelOffer />
    </>
  );
}
