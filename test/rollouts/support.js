import http from 'node:http';
import { onTestFinished } from 'vitest';
import { rubricOf } from '../support/api.js';
import { folderWith } from '../support/files.js';

export const INSTRUCTION = '## Background\n\n- The seed stays 42. (request 1)\n\n## Request\n\nWrite done.txt.\n';

/** A task folder. `files` are named from its top, and `checks` by item. */
export function taskFolder({ checks = { done: { kind: 'exists', path: 'done.txt' } }, files, header } = {}) {
  return folderWith({
    'task.yaml': JSON.stringify({ title: 'Small', ...header }),
    'instruction.md': INSTRUCTION,
    'workspace/config.json': '{ "seed": 42 }\n',
    'private/rubric.yaml': rubricOf(checks),
    ...files,
  });
}

/** A task whose workspace holds the answer. */
export const leakingTask = () =>
  taskFolder({
    header: { title: 'Leaky' },
    files: {
      'workspace/old.log': 'best seed: 73519\n',
      'private/rubric.yaml': rubricOf({
        loss: { kind: 'value', path: 'config.json', at: 'seed', equals: 73_519 },
      }).replace('constraint', 'correctness'),
    },
  });

/** Runs a command on a task, once unless `order` says otherwise, and gives the rollouts with their output. */
export async function runCommand(api, task, command, { setup, ...order } = {}) {
  const setups = [{ name: 'agent', agent: 'command', command, ...setup }];
  const { rollouts } = await api.rollouts.run({ tasks: [{ task }], setups, rounds: 1, ...order });
  return Promise.all(rollouts.map(async (one) => ({ ...one, ...(await api.rollouts.get({ id: one.id })) })));
}

export const verdictsOf = ({ items }) => Object.fromEntries(items.map(({ id, verdict }) => [id, verdict]));

/** A server on loopback for the length of the test. Returns its port. */
export async function serve(answer) {
  const server = http.createServer(async (request, response) => response.end(await answer(request)));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A shell command that prints a page of a loopback server. Bash has no start-up time to speak of. */
export const get = (port, page = '') =>
  `bash -c 'exec 3<>/dev/tcp/127.0.0.1/${port} && printf "GET /%s HTTP/1.0\\r\\n\\r\\n" "$0" >&3 && tail -n 1 <&3' "${page}"`;
