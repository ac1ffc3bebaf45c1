import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { describeOffers, type ModelOffer as Offer } from '../../../src-main/features/models/shared/offer';
import { api } from '../../rpc/client';
import { refresh } from '../../rpc/queries';
import { Button } from '../../ui/Button';
import { Callout, ErrorNote } from '../../ui/feedback';
import { offersQuery } from './queries';

/** Offers the user's own agent CLI as the model. It shows nothing if there is none, or once a model is set up. */
export function ModelOffer(): ReactNode {
  const { data: offers = [], error } = useQuery(offersQuery);
  const agree = useMutation({
    mutationFn: (offer: Offer) => api.models.save({ ...offer, base: null }),
    onSuccess: () => refresh('system'),
  });
  if (offers.length === 0) return <ErrorNote error={error} />;
  const buttons = offers.map((offer) => (
    <Button key={offer.name} disabled={agree.isPending} onClick={() => agree.mutate(offer)}>
      Use {offer.name}
    </Button>
  ));
  return (
    <>
      <Callout tone="accent" action={<div className="stack">{buttons}</div>}>
        {describeOffers(offers)}
      </Callout>
      <ErrorNote error={agree.error} />
    </>
  );
}
