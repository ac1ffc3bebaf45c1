// The program of an exported task's `tests/test.sh`, built as one file that needs only Node.
import { HARBOR_PATHS } from '../../features/rollouts/harbor/contract';
import { prepareVerifier, verifyTrial } from '../../features/rollouts/harbor/verify';
import { errorMessage } from '../../lib/errors';

try {
  if (process.argv[2] === 'prepare') await prepareVerifier(HARBOR_PATHS);
  else console.log((await verifyTrial(HARBOR_PATHS)).join('\n'));
} catch (error) {
  console.error(`The verifier gives no verdicts. ${errorMessage(error)}`);
  process.exitCode = 1;
}
