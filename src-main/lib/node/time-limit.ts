import vm from 'node:vm';
import { errorCode } from './disk';

const LIMIT_SECONDS = 5;

const script = new vm.Script('work()');
export class TimeLimitError extends Error {}
let context: vm.Context | undefined;

/** Only `node:vm` can interrupt a regular expression that backtracks without end. `what` opens the error's sentence. */
export function withTimeLimit<T>(what: string, work: () => T): T {
  context ??= vm.createContext({});
  context.work = work;
  try {
    return script.runInContext(context, { timeout: LIMIT_SECONDS * 1000 }) as T;
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new TimeLimitError(`${what} ran for more than ${LIMIT_SECONDS} seconds. Simplify it.`, { cause: error });
  } finally {
    context.work = undefined;
  }
}
