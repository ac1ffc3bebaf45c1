// The commands that start another host, and run until they are stopped.
import { once } from 'node:events';
import { command } from '../../cli/command';
import { option, wholeNumber } from '../../cli/params';
import { printStderr } from '../../cli/terminal';
import { LEDGER_PROFILE } from '../../features/ledger/commands';
import { errorMessage } from '../../lib/errors';

async function openBrowser(url: string): Promise<void> {
  try {
    const { default: open } = await import('open');
    await open(url);
  } catch (error) {
    printStderr(`warning: No browser could be opened (${errorMessage(error)}). Open the address yourself.`);
  }
}

export const serveCommand = command(
  'serve --port 7700 --open',
  'Offer the workbench to a browser and the ledger to agents, on loopback',
)
  .takes({
    port: option('--port <n>', 'the port (default: a free one)', wholeNumber),
    open: option('--open', 'open it in your browser'),
  })
  .runs([], async ({ engine, signal, printOutput }, { port, open }) => {
    const { startServer } = await import('../browser/server');
    // A library that cannot be opened is reported here, not on a page that then cannot work.
    const { folder } = engine.library;
    const server = await startServer({ engine, port });
    (await import('../../app')).startFollowing(engine);
    const notes = [`The address holds the access token for ${folder}. Ctrl-C stops the server.`];
    printOutput({ json: { url: server.url }, lines: [server.url], notes });
    if (open) void openBrowser(server.url);
    if (!signal.aborted) await once(signal, 'abort');
    await server.close();
  });

export const mcpCommand = command(
  'mcp --profile lab',
  'Offer the operations as MCP tools, on standard input and output',
)
  .takes({ profile: LEDGER_PROFILE })
  .runs([], async ({ engine, signal }, { profile }) => {
    const { createAgentClient } = await import('../../features/ledger/client/client');
    const { chooseProfile } = await import('../../features/ledger/client/profiles');
    const call = createAgentClient(engine, chooseProfile(profile), signal);
    await (await import('../mcp/server')).serveLedgerTools(call, signal);
  });
