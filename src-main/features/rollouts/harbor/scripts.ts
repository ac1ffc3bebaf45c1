// The Dockerfiles and the test script of an exported task.
import { HARBOR_PATHS } from './contract';

const NODE = `"$(command -v ${HARBOR_PATHS.node}/bin/node || command -v node)"`;
const NODE_IS_RECENT = `${NODE} -e "if (parseInt(process.versions.node) < 20) throw 'Cutpoint needs Node 20 or later.'"`;

export const scriptText = (...all: (string | false)[]): string =>
  `${all.filter((line) => line !== false).join('\n')}\n`;

/** As JSON, a command of several lines stays one instruction. */
export const runStep = (command: string): string => `RUN ${JSON.stringify(['/bin/sh', '-c', command])}`;

/** Both images start with the same `base` steps, so that a check finds the programs that the agent had. */
export function agentDockerfile(base: string[], setup: string | undefined): string {
  const { workspace } = HARBOR_PATHS;
  return scriptText(
    ...base,
    'COPY workspace.tar /tmp/workspace.tar',
    `RUN rm -rf ${workspace} && mkdir ${workspace} && tar -xf /tmp/workspace.tar -C ${workspace} --no-same-owner && rm /tmp/workspace.tar`,
    `WORKDIR ${workspace}`,
    setup !== undefined && runStep(setup),
    setup !== undefined && `ENV PATH="${workspace}/.venv/bin:${workspace}/node_modules/.bin:/root/.local/bin:$PATH"`,
  );
}

/** The image has no workspace folder, so that one which Harbor failed to hand over is never graded as empty. */
export function verifierDockerfile(base: string[], setup: string | undefined): string {
  return scriptText(
    ...base,
    `RUN ${NODE_IS_RECENT}`,
    `WORKDIR ${HARBOR_PATHS.tests}`,
    `COPY . ${HARBOR_PATHS.tests}`,
    `RUN rm -rf ${HARBOR_PATHS.workspace} && chmod +x test.sh`,
    setup !== undefined && `RUN ${NODE} verifier.mjs prepare`,
  );
}

export const TEST_SCRIPT = scriptText('#!/bin/sh', `exec ${NODE} ${HARBOR_PATHS.tests}/verifier.mjs`);
