// Acting as a ledger agent through the main router, as scripts do: every agent operation, the work loop and profiles.
// The profile decides which ledger is reached, so it need not be this library's. No route returns an agent's token.
import type { InferRouterInputs, Procedure, Schema } from '@orpc/server';
import { z } from 'zod';
import { CutpointError } from '../../lib/errors';
import { NO_PROGRESS } from '../../lib/progress';
import { procedure, type RouteContext } from '../../rpc/procedure';
import type { AgentOperation, agentRouter } from './agent-api/router';
import type { AgentReplies } from './client/client';
import type * as Profiles from './client/profiles';
import { AGENT_INPUTS, WorkInput } from './shared/inputs';

// Every command loads the main router, so what only these routes need is loaded on first use.
const loadProfiles = (): Promise<typeof Profiles> => import('./client/profiles');

/** Without `profile`: `$CUTPOINT_LEDGER_PROFILE`, else `$CUTPOINT_LEDGER_TOKEN`, else the only profile. */
const AsAgent = z.object({ profile: z.string().min(1).optional() });
type AsAgent = z.infer<typeof AsAgent>;

type Inputs = InferRouterInputs<typeof agentRouter>;
/** An operation with no fields has the type `Record<string, never>`, and can be called with no input. */
type RouteInput<Input> = string extends keyof Input ? AsAgent | undefined : Input & AsAgent;
type Route<Input, Reply> = Procedure<
  RouteContext,
  RouteContext,
  Schema<Input, Input>,
  Schema<Reply, Reply>,
  object,
  object
>;

/** An aborted timer or request throws an error of Node's own, which would be reported as internal. */
const cancellable = procedure.use(async ({ next, signal }) => {
  try {
    return await next();
  } catch (error) {
    throw signal?.aborted ? new CutpointError('cancelled', 'Cancelled.') : error;
  }
});

// The other fields pass unchecked, so that the ledger itself refuses them, with its error code and an audit event.
const forwarding = cancellable.input(AsAgent.loose().default({}));

/** One route for each operation of the agent router, which is itself loaded only by the first call. */
export const agentOperationRoutes = Object.fromEntries(
  Object.keys(AGENT_INPUTS).map((name) => [
    name,
    forwarding.handler(async ({ context, input: { profile, ...input }, signal = NO_PROGRESS.signal }) => {
      const { createAgentClient } = await import('./client/client');
      const { chooseProfile } = await loadProfiles();
      return createAgentClient(context.engine, chooseProfile(profile), signal)(name as AgentOperation, input);
    }),
  ]),
) as unknown as { [Name in AgentOperation]: Route<RouteInput<Inputs[Name]>, AgentReplies[Name]> };

export const workRoute = cancellable
  .input(WorkInput.extend(AsAgent.shape))
  .handler(async ({ context: { engine, report }, input, signal = NO_PROGRESS.signal }) => {
    const { runWorkLoop } = await import('./worker/work-loop');
    const { chooseProfile } = await loadProfiles();
    return runWorkLoop(engine, chooseProfile(input.profile), input, signal, {
      onWorked: (worked) => report?.(`${worked.package}: ${worked.state}`),
      onIdle: () => report?.('Waiting for work'),
    });
  });

const Named = z.strictObject({ name: z.string() });

export const profileRoutes = {
  /** Without `url` the profile opens this library directly, and needs no server. */
  add: procedure
    .input(Named.extend({ token: z.string(), url: z.string().optional(), overwrite: z.boolean().optional() }))
    .handler(async ({ context, input }) => (await loadProfiles()).addProfile(input, context.engine.folder)),
  /** Leaves out the tokens. */
  list: procedure.handler(async () => (await loadProfiles()).listProfiles()),
  /** Its token stays valid. */
  remove: procedure.input(Named).handler(async ({ input: { name } }) => {
    (await loadProfiles()).removeProfile(name);
    return { name };
  }),
};
