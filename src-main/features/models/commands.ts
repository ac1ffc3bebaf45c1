// The commands that set up LLMs, give them roles and test them.
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { command, type CommandOutput, type CommandSpec, EXIT, type RouteReply } from '../../cli/command';
import { FOREVER, removalOutput } from '../../cli/common';
import { anyText, argument, nonEmpty, option, repeatable, wholeNumber } from '../../cli/params';
import { table } from '../../cli/terminal';
import { badInput } from '../../lib/errors';
import { count } from '../../lib/words';
import { describeUsage, MODEL_ROLES, PROVIDERS } from '../../platform/llm/shared/settings';
import { offerLines } from './shared/offer';

/** The options of every command that asks an LLM judge. */
export const JUDGE_PARAMS = {
  judges: repeatable('--judge <name>', "judge with this model in place of the library's (repeatable)")
    .negatable('ask no model')
    .map((names) => (names === false ? [] : names)),
  votes: option('--votes <n>', 'ask each judge this many times', wholeNumber),
};

const NAME = argument('<name>', 'the model', anyText);

/** The program is run from another folder, so a path is made absolute. A bare name is left for the PATH. */
const programPath = (text: string): string => (/[\\/]/.test(nonEmpty(text)) ? path.resolve(text) : text);

function modelsOutput(json: RouteReply<'models.list'>): CommandOutput {
  const { votes } = json.roles;
  const rows = json.models.map(({ settings: { name, provider, model }, roles, key, usage }) => {
    const roleNames = roles.map((role) => (role === 'judge' && votes > 1 ? `judge ×${votes}` : role));
    const keySource = key.from === 'environment' ? `$${key.variable}` : key.from.replace('none', 'no key');
    return [
      name,
      `${provider}/${model ?? 'default'}`,
      roleNames.join(', ') || 'no role',
      key.from === 'environment' && !key.isSet ? `${keySource} (not set)` : keySource,
      describeUsage(usage),
    ];
  });
  const ifEmpty = 'No model is set up, so nothing leaves this machine. `cutpoint model add` sets one up.';
  return { json, lines: table(rows), ifEmpty };
}

const subcommands = [
  command('add sonnet anthropic claude-sonnet-5-5', 'Set a model up, or replace its settings')
    .takes({
      name: argument('<name>', 'your name for it', anyText),
      provider: argument('<provider>', 'who serves it', PROVIDERS),
      model: argument('[model]', "the provider's id for it", anyText),
      url: option('--url <url>', "the API's address, such as http://localhost:11434/v1"),
      keyVariable: option(
        '--key-env <name>',
        "the environment variable that holds the key (default: the provider's usual one)",
        anyText,
      ),
      program: option('--program <path>', 'where claude or codex is, if not on the PATH', programPath),
      window: option('--window <tokens>', 'its context length', wholeNumber),
      concurrency: option('--concurrency <n>', 'calls at once', wholeNumber),
      timeout: option('--timeout <seconds>', 'for one call', wholeNumber),
    })
    .runs(['models.list', 'models.save'], async ({ api }, input) => {
      const { name, provider, url, keyVariable } = input;
      const earlier = (await api.models.list()).models.find(({ settings }) => settings.name === name)?.settings;
      // A stored key is kept only while it would be sent to the same provider and address.
      const keepsKey = !keyVariable && earlier?.provider === provider && earlier.url === url;
      await api.models.save({ ...input, keychain: keepsKey ? earlier.keychain : undefined });
      return { ...modelsOutput(await api.models.list()), notes: [`Try it with \`cutpoint model test ${name}\`.`] };
    }),

  command('key sonnet < key.txt', "Store a model's key, from standard input, in the system keychain")
    .takes({ name: NAME })
    .runs(['models.storeKey', 'models.list'], async ({ api }, { name }) => {
      if (process.stdin.isTTY) throw badInput('Pipe the key in, so that it does not show on the screen.');
      await api.models.storeKey({ name, key: await readText(process.stdin) });
      return modelsOutput(await api.models.list());
    }),

  command('use judge sonnet gemini --votes 3', 'Give a role to a model. With no name, to none')
    .takes({
      role: argument('<role>', 'what the model does', MODEL_ROLES),
      names: argument('[names...]', 'a model or, to judge, several', anyText),
      votes: option('--votes <n>', 'how many times each judge is asked', wholeNumber),
    })
    .runs(['models.list', 'models.assign'], async ({ api }, { role, names, votes }) => {
      if (role !== 'judge' && (names.length > 1 || votes !== undefined))
        throw badInput('Only the judge can have several models, or votes.');
      if (names.length === 0 && votes !== undefined) throw badInput('Name the judges who vote.');
      const change = role === 'judge' ? { judge: names, votes } : { [role]: names[0] };
      const { roles: base } = await api.models.list();
      await api.models.assign({ ...base, ...change, base });
      return modelsOutput(await api.models.list());
    }),

  command('remove sonnet', 'Move a model to the trash, with its cached answers. A key in the keychain is erased')
    .calls('models.remove', { name: NAME, forever: FOREVER })
    .prints((removal, { name }) => ({ ...removalOutput(removal), json: { name, ...removal } })),

  command('clear-cache', 'Forget cached answers, so that models are asked again')
    .calls('models.clearCache', { name: argument('[name]', 'only those of this model', anyText) })
    .prints(({ removed }) => `Removed ${count(removed, 'answer')}.`),

  command('test sonnet', 'Test the connection with one small question')
    .calls('models.test', { model: NAME })
    .prints(({ model, milliseconds, failure, ok }, { model: name }) => ({
      lines: [failure?.message ?? `${name} (${model}) answered in ${(milliseconds / 1000).toFixed(1)} s.`],
      status: ok ? EXIT.done : EXIT.failed,
    })),
];

/** `added` are the subcommands of later features. */
export const modelCommands = (added: CommandSpec[]): CommandSpec[] => [
  command('models', 'List the models, their roles and what they have used')
    .takes({})
    .runs(['models.list', 'models.offers'], async ({ api }) => ({
      ...modelsOutput(await api.models.list()),
      notes: offerLines(await api.models.offers()),
    })),
  command('model add mine claude', 'Set a model up, test it or score it').groups([...subcommands, ...added]),
];
