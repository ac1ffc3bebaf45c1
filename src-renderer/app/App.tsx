import { Bug, Compass } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { MenuCommand } from '../../src-main/model/desktop';
import { messageOf } from '../../src-main/model/errors';
import { desktop } from '../rpc/client';
import { chooseAndImport, openSample } from '../features/sessions/importing';
import { type Command, useCommands } from '../state/commands';
import { href, links, navigate, useRoute } from '../state/route';
import { toggleTheme } from '../state/theme';
import { Button, LinkButton } from '../ui/Button';
import { Boundary, Empty } from '../ui/feedback';
import { PathPicker } from '../ui/PathPicker';
import { DropZone } from './DropZone';
import { Jobs } from './Jobs';
import { Navigation } from './Navigation';
import { openPalette, Palette } from './Palette';
import { screenAt, SCREENS } from './screens';
import { Troubles } from './ErrorBanners';
import { UndoRemoval } from '../features/maintenance/UndoRemoval';

const MENU: Record<MenuCommand, () => void> = {
  'import-file': () => chooseAndImport('file'),
  'import-folder': () => chooseAndImport('folder'),
  sample: openSample,
  palette: openPalette,
  sessions: () => navigate(links.sessions()),
  tasks: () => navigate(links.tasks()),
  results: () => navigate(links.results()),
};

const COMMANDS: Command[] = [
  ...SCREENS.map(({ name, title }, index) => ({
    title: `Go to ${title}`,
    keys: `${index + 1}`,
    run: () => navigate(href([name])),
  })),
  { title: 'Import a log…', run: MENU['import-file'] },
  { title: 'Import a folder of logs…', run: MENU['import-folder'] },
  { title: 'Open the sample', run: openSample },
  { title: 'Switch between light and dark', run: toggleTheme },
  { title: 'Show all commands', keys: 'Mod+k', run: openPalette },
].map((command) => ({ ...command, everywhere: true }));

function Crashed({ error }: { error: unknown }): ReactNode {
  return (
    <Empty
      icon={Bug}
      title="This screen could not be shown"
      actions={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {messageOf(error)}
    </Empty>
  );
}

function CurrentScreen({ name, id }: { name: string; id?: string }): ReactNode {
  const screen = screenAt(name);
  const One = screen?.kinds?.[name] ?? screen?.One;
  if (screen) return id === undefined || !One ? <screen.List /> : <One id={id} />;
  const back = <LinkButton href={links.sessions()}>Go to Sessions</LinkButton>;
  return <Empty icon={Compass} title="There is no screen at this address" actions={back} />;
}

export function App(): ReactNode {
  const name = useRoute(({ path }) => path[0] ?? 'sessions');
  const id = useRoute(({ path }) => path[1]);
  useEffect(() => desktop?.onMenu((command) => MENU[command]()), []);
  useCommands(COMMANDS);

  return (
    <div className="app">
      <Navigation current={screenAt(name)?.name ?? name} />
      <main className="fill">
        <Troubles />
        <UndoRemoval />
        <Boundary key={`${name}/${id}`} fallback={(error) => <Crashed error={error} />}>
          <CurrentScreen name={name} id={id} />
        </Boundary>
      </main>
      <Jobs />
      <Palette />
      <PathPicker />
      <DropZone />
    </div>
  );
}
