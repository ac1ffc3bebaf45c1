// A scripted agent that plays through the MCP SDK's own client. It is bundled, since a sandbox sees none of this package.
import fs from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const { url, headers } = JSON.parse(fs.readFileSync(process.env.CUTPOINT_STUDY_MCP, 'utf8')).mcpServers.study;
const client = new Client({ name: 'scripted', version: '1' });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

async function call(name, given) {
  const { content, isError } = await client.callTool({ name, arguments: given });
  console.log(name, isError ? 'refused' : 'accepted');
  return JSON.parse(content[0].text);
}

console.log((await client.listTools()).tools.map(({ name }) => name).join());
await call('measure', { masks: ['01', 10] });
await call('measure', { masks: ['01', '10'] });
const { observations } = await call('status', {});
const table = Object.fromEntries(observations.map(({ mask, value }) => [mask, value]));
await call('submit', { table: { ...table, 10: true } });
await call('submit', { table });
await client.close();
