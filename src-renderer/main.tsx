import './no-eval';
import './styles.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { App } from './app/App';
import { followEngine } from './rpc/events';
import { startHandover } from './state/handover';
import { queryClient } from './rpc/queries';
import { runCommandForKey } from './state/commands';
import { followTheme } from './state/theme';

followTheme((theme) => (document.documentElement.dataset.theme = theme));
addEventListener('keydown', runCommandForKey);
followEngine();
// If the engine cannot be reached, the banner says so, and what earlier pages left stays for the next.
startHandover().catch(() => undefined);

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
