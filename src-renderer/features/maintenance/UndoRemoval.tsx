import { useMutation } from '@tanstack/react-query';
import { Undo2, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count, oneLine } from '../../../src-main/lib/words';
import { describeDependents, type TrashEntry } from '../../../src-main/platform/library/shared/trash';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { forgetRemoved, offerUndo, useRemoved } from '../../state/removal';
import { navigate } from '../../state/route';
import { Button, IconButton } from '../../ui/Button';
import { Callout, ErrorNote } from '../../ui/feedback';
import { EraseDialog } from './EraseDialog';

const dismiss = (): void => offerUndo(undefined);

interface OfferProps {
  /** Entries of one kind, in the order of their removal. */
  trashed: [TrashEntry, ...TrashEntry[]];
  link?: string;
  onErase: () => void;
}

function Offer({ trashed, link, onErase }: OfferProps): ReactNode {
  const [{ kind, title }] = trashed;
  const isOne = trashed.length === 1;
  const what = isOne ? kind : count(trashed.length, kind);
  const { mutate, error, isPending } = useMutation({
    async mutationFn() {
      for (const { entry } of trashed.toReversed()) forgetRemoved([await api.trash.restore({ item: entry })]);
      if (link) navigate(link);
    },
  });
  useCommands([{ title: `Undo removing the ${what}`, keys: 'z', run: () => mutate() }]);
  const actions = (
    <>
      <Button icon={Undo2} busy={isPending} onClick={() => mutate()}>
        Undo
      </Button>
      <Button variant="quiet" onClick={onErase}>
        Erase for good…
      </Button>
      <IconButton label="Dismiss" icon={X} onClick={dismiss} />
    </>
  );
  return (
    <div className="banners">
      <Callout action={actions}>
        {isOne ? `The ${kind} “${oneLine(title, 60)}” is` : `${what} are`} in the trash{describeDependents(...trashed)}.
        The library still holds all of it.
      </Callout>
      <ErrorNote error={error} />
    </div>
  );
}

export function UndoRemoval(): ReactNode {
  const { trashed, link } = useRemoved();
  const [erasing, setErasing] = useState<TrashEntry[]>();
  const [first, ...rest] = trashed;
  return (
    <>
      {first && <Offer key={first.entry} trashed={[first, ...rest]} link={link} onErase={() => setErasing(trashed)} />}
      {erasing && <EraseDialog entries={erasing} onClose={() => setErasing(undefined)} />}
    </>
  );
}
