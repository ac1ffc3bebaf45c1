// The OpenAPI document of the agent API. It has to be enough for someone to write an agent from, with no other docs.
import { type OpenAPI, OpenAPIGenerator } from '@orpc/openapi';
import { ZodToJsonSchemaConverter } from '@orpc/zod/zod4';
import { version } from '../../../../package.json';
import { formatBytes } from '../../../lib/words';
import { type RefusalCode, REFUSALS } from '../shared/errors';
import { MAX_ATTACHMENT_BYTES, MAX_LEDGER_BODY_BYTES } from '../shared/inputs';
import {
  ChangeSet,
  Hypothesis,
  LedgerResult,
  LedgerReview,
  OutcomeReport,
  PackageSnapshot,
  WorkPackage,
} from '../shared/records';
import { type LedgerOperation, listOperations } from './operations';
import { agentRouter } from './router';

export const AGENT_INSTRUCTIONS = `The ledger records research and runs none of it: you work in your own environment, and report back.

1. \`whoami\` lists your projects and your roles in each.
2. \`lease\` asks for work in one role. If \`work\` is null, \`noWork\` says why: wait, and ask again.
3. Do what \`work.snapshot\` describes. Call \`renew\` before \`package.expires\`, or the work goes to another agent.
4. Complete the package with the operation in \`snapshot.completeWith\`, or give it back with \`release\`. Pass \`package.id\` as \`package\`, and the \`leaseToken\`.
5. An integrator later calls \`report\` with what the target project decided. Accepted never means adopted.

After a refusal, read its remedy and the current state (\`package\`) before you try again.`;

const PROTOCOL = `Every operation is a POST of one JSON object, with the header \`Authorization: Bearer <agent token>\`. The administrator issues the token. A body may hold ${formatBytes(MAX_LEDGER_BODY_BYTES)}, or ${formatBytes(MAX_ATTACHMENT_BYTES)} for \`attach\`. The server answers only to a loopback name, so use an SSH tunnel from another machine.

Give every request that changes something a new \`requestId\`. If no reply comes, send the same request again: it is done once, and you get the first reply, lease token included. A reply with status 200 is on disk. A refusal changes nothing, and its body is \`{ code, message, remedy }\`. Status 500, with the code \`internal\`, is a fault of the server: repeat the request later.`;

const COMMON_REFUSALS: RefusalCode[] = [
  'no-token',
  'bad-token',
  'token-expired',
  'agent-revoked',
  'bad-input',
  'too-large',
];
const AGENT_CODES = (Object.keys(REFUSALS) as RefusalCode[]).filter(
  (code) => !['name-taken', 'closed', 'already-reviewed'].includes(code),
);

function buildErrorResponses({ refusals = [], reads }: LedgerOperation): OpenAPI.ResponsesObject {
  const codes: RefusalCode[] = [...COMMON_REFUSALS, ...refusals, ...(reads ? [] : (['request-conflict'] as const))];
  const responses: OpenAPI.ResponsesObject = {};
  for (const status of new Set(codes.map((code) => REFUSALS[code].status))) {
    const own = codes.filter((code) => REFUSALS[code].status === status);
    responses[status] = {
      description: own.map((code) => `- \`${code}\`: ${REFUSALS[code].meaning} ${REFUSALS[code].remedy}`).join('\n'),
      content: { 'application/json': { schema: { $ref: '#/components/schemas/Refusal' } } },
    };
  }
  return responses;
}

export async function buildOpenApiDocument(): Promise<OpenAPI.Document> {
  const table = AGENT_CODES.map(
    (code) => `| \`${code}\` | ${REFUSALS[code].status} | ${REFUSALS[code].meaning} | ${REFUSALS[code].remedy} |`,
  );
  // The keys are public: they name the document's schemas.
  const named = {
    Package: WorkPackage,
    Snapshot: PackageSnapshot,
    Hypothesis,
    Result: LedgerResult,
    Review: LedgerReview,
    ChangeSet,
    OutcomeReport,
  };
  const generator = new OpenAPIGenerator({ schemaConverters: [new ZodToJsonSchemaConverter()] });
  const document = await generator.generate(
    { api: { ledger: agentRouter } },
    {
      info: {
        title: 'Cutpoint research ledger',
        version,
        description: [
          AGENT_INSTRUCTIONS,
          PROTOCOL,
          ['| Code | Status | Meaning | Remedy |', '| --- | --- | --- | --- |', ...table].join('\n'),
        ].join('\n\n'),
      },
      servers: [{ url: '/' }],
      security: [{ agentToken: [] }],
      commonSchemas: Object.fromEntries(
        Object.entries(named).map(([name, schema]) => [name, { schema, strategy: 'output' }]),
      ),
      components: {
        securitySchemes: { agentToken: { type: 'http', scheme: 'bearer' } },
        schemas: {
          Refusal: {
            type: 'object',
            required: ['code', 'message', 'remedy'],
            properties: {
              code: { type: 'string', enum: [...AGENT_CODES, 'internal'] },
              message: { type: 'string' },
              remedy: { type: 'string' },
            },
          },
        },
      },
    },
  );
  for (const operation of listOperations(agentRouter)) {
    const { name, summary, details: description } = operation;
    const route = document.paths?.[`/api/ledger/${name}`]?.post;
    if (!route) throw new Error(`The OpenAPI document lacks ${name}.`);
    const responses = { ...route.responses, ...buildErrorResponses(operation) };
    Object.assign(route, { operationId: name, summary, description, responses });
  }
  return document;
}
