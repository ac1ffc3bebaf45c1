// Uses the `codex` CLI as an LLM.
import { z } from 'zod';
import { LlmError } from '../model';
import { isStrictSchema, promptWithSchema } from '../transport';
import { type CliContext, findLastEvent, type LlmCliAdapter, TokenCount } from './adapter';

const FEATURES_OFF = `apps browser_use computer_use goals hooks image_generation memories multi_agent plugins
  shell_snapshot shell_tool sleep_tool tool_suggest unbounded_connection_retries unified_exec view_image`.split(/\s+/);

const SETTINGS = [
  // Unlike --disable, this form is no error in a version that lacks the feature.
  ...FEATURES_OFF.map((feature) => `features.${feature}=false`),
  'skills.include_instructions=false',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
  'agents.enabled=false',
  'web_search="disabled"',
  'project_doc_max_bytes=0',
];

const Catalogue = z.object({ models: z.array(z.looseObject({})) });
const WITHOUT_TOOLS = {
  apply_patch_tool_type: null,
  tool_mode: null,
  multi_agent_version: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

/** Some tools come with a model's entry in Codex's catalogue, and no setting turns those off. */
async function readToollessCatalogue({ query }: CliContext): Promise<string> {
  const catalogue = findLastEvent(await query(['debug', 'models', '--bundled']), Catalogue);
  if (!catalogue) throw new LlmError('rejected', 'needs a newer codex: this one cannot be run without tools.');
  return JSON.stringify({ models: catalogue.models.map((model) => ({ ...model, ...WITHOUT_TOOLS })) });
}

/** As many as fit in one argument. */
const MAX_SKILLS = 1000;

/** Codex attaches any skill of the user's that the text names as `$name`, and can only be stopped by name. */
function disableSkills(input: string): string {
  const names = [...new Set(input.match(/(?<=\$)[a-z][\w-]{0,63}/gi))].slice(0, MAX_SKILLS);
  return `skills.config=[${names.map((name) => `{name="${name}",enabled=false}`).join(',')}]`;
}

const Message = z.object({ item: z.object({ type: z.literal('agent_message'), text: z.string() }) });
const End = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: TokenCount, output_tokens: TokenCount }),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

export const codexCli: LlmCliAdapter = {
  async args(call, context) {
    const { writeFile } = context;
    const files = [
      `model_instructions_file=${JSON.stringify(writeFile('prompt.md', promptWithSchema(call)))}`,
      `model_catalog_json=${JSON.stringify(writeFile('models.json', await readToollessCatalogue(context)))}`,
    ];
    return [
      ...['exec', '--json', '--ephemeral', '--skip-git-repo-check', '--sandbox', 'read-only'],
      // The user's configuration is where MCP servers and `notify` come from. The login stays.
      ...['--ignore-user-config', '--ignore-rules'],
      ...(isStrictSchema(call.schema)
        ? ['--output-schema', writeFile('schema.json', JSON.stringify(call.schema))]
        : []),
      ...[...files, ...SETTINGS, disableSkills(call.input)].flatMap((setting) => ['-c', setting]),
    ];
  },
  env: {},
  read(events) {
    const end = findLastEvent(events, End);
    if (!end) return undefined;
    if (end.type === 'turn.completed') {
      const text = findLastEvent(events, Message)?.item.text ?? '';
      return { text, ending: 'done', inputTokens: end.usage.input_tokens, outputTokens: end.usage.output_tokens };
    }
    const { message } = end.error;
    if (message.includes('max_output_tokens')) return { text: '', ending: 'cut-off', inputTokens: 0, outputTokens: 0 };
    return { status: Number(/status:? (\d{3})\b/.exec(message)?.[1]) || undefined, message };
  },
};
