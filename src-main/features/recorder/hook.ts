// The entry point that an agent runs before each prompt: `node hook.js AGENT LIBRARY`, with the agent's JSON on
// standard input. It prints nothing, since output would reach the model, and exits 0, since 2 would block the prompt.
import path from 'node:path';
import v8 from 'node:v8';
import { HOOK_TIMEOUT_MS } from './agents/agents';
import { recordPrompt } from './capture/record-prompt';

const start = Math.floor(Date.now() - process.uptime() * 1000);
const [agent = '', library = ''] = process.argv.slice(2);
const chunks: Buffer[] = [];

function parseInput(): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    return undefined;
  }
}

function finish(input: unknown): void {
  // The run is too short to repay the optimising compiler, or the page faults of a growing young generation.
  // Set earlier, the flags would slow Node's own loading.
  v8.setFlagsFromString('--no-opt --semi-space-growth-factor=1');
  if (library !== '') recordPrompt({ library: path.resolve(library), agent, input, env: process.env, start });
  process.exit(0);
}

process.on('uncaughtException', () => process.exit(0));
setTimeout(() => finish(undefined), start + HOOK_TIMEOUT_MS - Date.now());
process.stdin.on('error', () => finish(undefined));
process.stdin.on('end', () => finish(parseInput()));
process.stdin.on('data', (chunk: Buffer) => {
  chunks.push(chunk);
  // A whole object is enough, whether or not the agent goes on to close the pipe.
  const input = chunk.subarray(-8).includes('}') ? parseInput() : undefined;
  if (input !== undefined) finish(input);
});
