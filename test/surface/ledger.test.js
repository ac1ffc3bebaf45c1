// What agents see of the ledger: its OpenAPI document and its MCP tools. support.js says how to update the snapshots.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { it, onTestFinished } from 'vitest';
import { CLI, newUser } from '../support/cli.js';
import { expectSnapshot } from './support.js';

const isNested = (value) => typeof value === 'object' && value !== null && Object.keys(value).length > 0;
const isLeaf = (value) => !isNested(value) || (Array.isArray(value) && !value.some(isNested));
const isProse = (key, value) => /^(description|summary)$/.test(key) && typeof value === 'string';

/** One line for each object in a document, with its path and its plain values. Prose and order are left out. */
function flatten(node, at) {
  const entries = Object.entries(node)
    .filter(([key, value]) => !isProse(key, value))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const own = entries
    .filter(([, value]) => isLeaf(value))
    .map(([key, value]) => `${key}=${JSON.stringify(Array.isArray(value) ? value.toSorted() : value)}`);
  const inside = entries
    .filter(([, value]) => !isLeaf(value))
    .flatMap(([key, value]) =>
      flatten(value, key === 'properties' ? `${at}.` : `${at}${/[. ]$/.test(at) ? '' : '/'}${key}`),
    );
  return own.length > 0 ? [`${at}: ${own.join(' ')}`, ...inside] : inside;
}

it('keeps the OpenAPI document', async () => {
  const { child, ended, firstLine } = newUser().start('serve', '--port', 0, '--json');
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  const { url } = JSON.parse(await firstLine);
  const { paths, components, info, ...rest } = await (await fetch(new URL('/api/openapi.json', url))).json();
  // Only a response's description says which error codes have its status.
  for (const { post } of Object.values(paths))
    for (const response of Object.values(post.responses))
      response.codes = response.description.match(/(?<=`)[a-z-]+(?=`)/g) ?? [];
  await expectSnapshot('openapi', [
    ...flatten({ ...rest, title: info.title }, 'document'),
    ...flatten(components, 'components'),
    ...flatten(paths, 'paths ').map((line) =>
      line.replace('paths ', '').replace('/content/application/json/schema', ''),
    ),
  ]);
});

it('keeps the MCP tools', async () => {
  const user = newUser();
  const { token } = await user.json('ledger', 'admin', 'add-agent', 'lab');
  const env = { HOME: user.home, CUTPOINT_LIBRARY: user.library, CUTPOINT_LEDGER_TOKEN: token };
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'ledger', 'mcp'], env }));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const lines = tools.flatMap(({ name, ...tool }) => flatten(tool, name));
  await expectSnapshot('mcp-tools', [`server: ${client.getServerVersion().name}`, ...lines.sort()]);
});
