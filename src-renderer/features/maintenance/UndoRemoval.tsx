import { useMutation } from '@tanstack/react-query';
import { Undo2, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { oneLine } from '../../../src-main/lib/words';
import { describeDependents, type TrashEntry } from '../../../src-main/platform/library/shared/trash';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { offerUndo, useRemoved } from '../../state/removal';
import { navigate } from '../../state/route';
import { Button, IconButton } from '../../ui/Button';
import { Callout, ErrorNote } from '../../ui/feedback';
import { EraseDialog } from './EraseDialog';

const dismiss = (): void => offerUndo(undefined);

function Offer({ trashed, link, onErase }: { trashed: TrashEntry; link?: string; onErase: () => void }): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => api.trash.restore({ item: trashed.entry }),
    onSuccess() {
      dismiss();
      if (link) navigate(link);
    },
  });
  useCommands([{ title: `Undo removing the ${trashed.kind}`, keys: 'z', run: () => mutate() }]);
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
        The {trashed.kind} “{oneLine(trashed.title, 60)}” is in the trash{describeDependents(trashed)}. The library
        still holds all of it.
      </Callout>
      <ErrorNote error={error} />
    </div>
  );
}

export function UndoRemoval(): ReactNode {
  const { trashed, link } = useRemoved();
  const [erasing, setErasing] = useState<TrashEntry>();
  return (
    <>
      {trashed && <Offer key={trashed.entry} {...{ trashed, link }} onErase={() => setErasing(trashed)} />}
      {erasing && <EraseDialog entries={[erasing]} onClose={() => setErasing(undefined)} />}
    </>
  );
}
