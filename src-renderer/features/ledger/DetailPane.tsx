import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommands } from '../../state/commands';
import { setParams } from '../../state/route';
import { IconButton } from '../../ui/Button';

interface DetailPaneProps {
  label: string;
  title: string;
  param: string;
  children: ReactNode;
}

/** What is selected, beside its list. `param` is what holds it in the address. */
export function DetailPane({ label, title, param, children }: DetailPaneProps): ReactNode {
  const close = (): void => setParams({ [param]: undefined });
  useCommands([{ title: `Close “${label}”`, keys: 'Escape', run: close }]);
  return (
    <section className="ledger-aside fill" aria-label={label}>
      <header className="bar">
        <h2 className="grow truncate">{title}</h2>
        <IconButton label="Close the pane" keys="Escape" icon={X} onClick={close} />
      </header>
      <div className="scroll" tabIndex={0}>
        <div className="padded stack">{children}</div>
      </div>
    </section>
  );
}
