import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/model/words';
import { read } from '../../rpc/queries';
import { links } from '../../state/route';
import { ErrorNote } from '../../ui/feedback';

/** Says where deliveries will be sent, before they are. */
export function Judges(): ReactNode {
  const { data, error } = useQuery(read.roles());
  if (!data) return <ErrorNote error={error} />;
  return (
    <p className="faint">
      {data.judge.length > 0
        ? `Judged items go to ${data.judge.join(', ')}, for ${count(data.votes, 'vote')} each. `
        : 'No model is set up to judge, so any judged item stays ungraded. '}
      <a className="link" href={links.settings()}>
        Settings
      </a>
    </p>
  );
}
