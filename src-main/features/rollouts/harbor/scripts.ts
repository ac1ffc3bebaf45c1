// The Dockerfiles and the test script of an exported task.
import { HARBOR_PATHS } from './contract';

export const DEFAULT_IMAGE = 'python:3.12-trixie';

const APT = 'apt-get update && apt-get install -y --no-install-recommends nodejs npm && rm -rf /var/lib/apt/lists/*';
const NODE_IS_RECENT = `node -e "if (parseInt(process.versions.node) < 20) throw 'Cutpoint needs Node 20 or later.'"`;

export const scriptText = (...all: (string | false)[]): string =>
  `${all.filter((line) => line !== false).join('\n')}\n`;

/** Both images start alike, so that a check finds the programs that the agent had. */
function baseInstructions(image: string, setup: string | undefined): string[] {
  const tools = ['uv', 'poetry', 'pipenv'].filter((tool) => new RegExp(`(^|[\\s;&|(])${tool}\\s`).test(setup ?? ''));
  return [
    `FROM ${image}`,
    'USER root',
    `RUN command -v node || (${APT})`,
    ...tools.map((tool) => `RUN command -v ${tool} || python3 -m pip install --no-cache-dir ${tool}`),
  ];
}

export function agentDockerfile(image: string, setup: string | undefined): string {
  const { workspace } = HARBOR_PATHS;
  return scriptText(
    ...baseInstructions(image, setup),
    'COPY workspace.tar /tmp/workspace.tar',
    `RUN rm -rf ${workspace} && mkdir ${workspace} && tar -xf /tmp/workspace.tar -C ${workspace} --no-same-owner && rm /tmp/workspace.tar`,
    `WORKDIR ${workspace}`,
    // As JSON, a command of several lines stays one instruction.
    setup !== undefined && `RUN ${JSON.stringify(['/bin/sh', '-c', setup])}`,
    setup !== undefined && `ENV PATH="${workspace}/.venv/bin:${workspace}/node_modules/.bin:$PATH"`,
  );
}

/** The image has no workspace folder, so that one which Harbor failed to hand over is never graded as empty. */
export function verifierDockerfile(image: string, setup: string | undefined): string {
  return scriptText(
    ...baseInstructions(image, setup),
    `RUN ${NODE_IS_RECENT}`,
    `WORKDIR ${HARBOR_PATHS.tests}`,
    `COPY . ${HARBOR_PATHS.tests}`,
    `RUN rm -rf ${HARBOR_PATHS.workspace} && chmod +x test.sh`,
    setup !== undefined && 'RUN node verifier.mjs prepare',
  );
}

export const TEST_SCRIPT = scriptText('#!/bin/sh', `exec node ${HARBOR_PATHS.tests}/verifier.mjs`);
