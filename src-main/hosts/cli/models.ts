import { Argument, type Command } from 'commander';
import path from 'node:path';
import { text as wholeText } from 'node:stream/consumers';
import { CutpointError } from '../../model/errors';
import { describeUsage, type Provider, PROVIDERS, type Role, ROLES } from '../../model/models';
import { count, oneLine } from '../../model/words';
import { type JudgeOptions, judgesOf, takesJudges } from './judging';
import { define, filled, wholeNumber } from './options';
import { type Answer, type Call, EXIT, perform } from './perform';
import { addReviewCommands, breakdownLines } from './review-queue';
import { indent, table } from './terminal';
import { removalAnswer, type RemoveOptions, takesForever } from './upkeep/removing';

interface AddOptions {
  url?: string;
  keyEnv?: string;
  program?: string;
  window?: number;
  concurrency?: number;
  timeout?: number;
}

/** It is run from another folder. A bare name is left for the PATH. */
const programPath = (text: string): string => (/[\\/]/.test(filled(text)) ? path.resolve(text) : text);

async function listing({ api }: Call): Promise<Answer> {
  const listed = await api.models.list();
  const { votes } = listed.roles;
  const rows = listed.models.map(({ settings: { name, provider, model }, roles, key, usage }) => [
    name,
    `${provider}/${model ?? 'default'}`,
    roles.map((role) => (role === 'judge' && votes > 1 ? `judge ×${votes}` : role)).join(', ') || 'no role',
    key.from === 'environment'
      ? `$${key.variable}${key.isSet ? '' : ' (not set)'}`
      : key.from.replace('none', 'no key'),
    describeUsage(usage),
  ]);
  const empty = 'No model is set up, so nothing leaves this machine. `cutpoint model add` sets one up.';
  return { json: listed, lines: table(rows), notes: rows.length > 0 ? [] : [empty] };
}

function addSettingCommands(group: Command): void {
  define(group, 'add', 'Set a model up, or replace its settings', 'model add sonnet anthropic claude-sonnet-4-5')
    .argument('<name>', 'your name for it')
    .addArgument(new Argument('<provider>', 'who serves it').choices(PROVIDERS))
    .argument('[model]', "the provider's id for it")
    .option('--url <url>', "the API's address, such as http://localhost:11434/v1", filled)
    .option('--key-env <name>', "the environment variable that holds the key (default: the provider's usual one)")
    .option('--program <path>', 'where claude or codex is, if not on the PATH', programPath)
    .option('--window <tokens>', 'its context length', wholeNumber)
    .option('--concurrency <n>', 'calls at once', wholeNumber)
    .option('--timeout <seconds>', 'for one call', wholeNumber)
    .action(
      perform(async (call, name: string, provider: Provider, model: string | undefined, given: AddOptions) => {
        const { keyEnv: keyVariable, ...options } = given;
        const earlier = (await call.api.models.list()).models.find(({ settings }) => settings.name === name)?.settings;
        // A stored key stays only while it goes to the same place.
        const keepsKey = !keyVariable && earlier?.provider === provider && earlier.url === options.url;
        await call.api.models.save({
          name,
          provider,
          model,
          keyVariable,
          keychain: keepsKey ? earlier.keychain : undefined,
          ...options,
        });
        return { ...(await listing(call)), notes: [`Try it with \`cutpoint model test ${name}\`.`] };
      }),
    );

  define(group, 'key', "Store a model's key, from standard input, in the system keychain", 'model key sonnet < key.txt')
    .argument('<name>', 'the model')
    .action(
      perform(async (call, name: string) => {
        if (process.stdin.isTTY) {
          throw new CutpointError('bad-input', 'Pipe the key in, so that it does not show on the screen.');
        }
        await call.api.models.storeKey({ name, key: await wholeText(process.stdin) });
        return listing(call);
      }),
    );

  define(group, 'use', 'Give a role to a model. With no name, to none', 'model use judge sonnet gemini --votes 3')
    .addArgument(new Argument('<role>', 'what the model does').choices(ROLES))
    .argument('[names...]', 'a model or, to judge, several')
    .option('--votes <n>', 'how many times each judge is asked', wholeNumber)
    .action(
      perform(async (call, role: Role, names: string[], { votes }: { votes?: number }) => {
        if (role !== 'judge' && (names.length > 1 || votes !== undefined)) {
          throw new CutpointError('bad-input', 'Only the judge can have several models, or votes.');
        }
        if (names.length === 0 && votes !== undefined)
          throw new CutpointError('bad-input', 'Name the judges who vote.');
        const change = role === 'judge' ? { judge: names, votes } : { [role]: names[0] };
        await call.api.models.assign({ ...(await call.api.models.list()).roles, ...change });
        return listing(call);
      }),
    );

  const removing = 'Move a model to the trash, with its cached answers. A key in the keychain is erased';
  takesForever(define(group, 'remove', removing, 'model remove sonnet'))
    .argument('<name>', 'the model')
    .action(
      perform(async ({ api }, name: string, { forever }: RemoveOptions) => {
        const removal = await api.models.remove({ name, forever });
        return { ...removalAnswer(removal), json: { name, ...removal } };
      }),
    );

  define(group, 'clear-cache', 'Forget cached answers, so that models are asked again', 'model clear-cache')
    .argument('[name]', 'only those of this model')
    .action(
      perform(async ({ api }, name: string | undefined) => {
        const json = await api.models.clearCache({ name });
        return { json, lines: [`Removed ${count(json.removed, 'answer')}.`] };
      }),
    );
}

function addTrialCommands(group: Command): void {
  define(group, 'test', 'Test the connection with one small question', 'model test sonnet')
    .argument('<name>', 'the model')
    .action(
      perform(async ({ api }, name: string) => {
        const json = await api.models.test({ model: name });
        const answered = `${name} (${json.model}) answered in ${(json.milliseconds / 1000).toFixed(1)} s.`;
        return { json, lines: [json.failure?.message ?? answered], status: json.ok ? EXIT.done : EXIT.failed };
      }),
    );

  takesJudges(define(group, 'eval', 'Score the judge on items with known answers', 'model eval cases/*.yaml'))
    .argument('<cases...>', 'YAML files')
    .action(
      perform(async ({ api }, files: string[], options: JudgeOptions) => {
        const score = await api.models.evaluate({ files, ...judgesOf(options) });
        const misses = score.items.filter(({ verdict, answer }) => verdict !== answer);
        const shares = {
          Right: score.right,
          Ungraded: score.ungraded,
          'False passes': score.falsePasses,
          '  of the tempting': score.temptingPassed,
          'False fails': score.falseFails,
        };
        const lines = [
          ...misses.flatMap(({ id, verdict, answer, evidence }) => [
            `${id}: ${verdict}, but should ${answer}`,
            indent(oneLine(evidence, 200)),
          ]),
          ...(misses.length > 0 ? [''] : []),
          ...table(Object.entries(shares).map(([name, share]) => [name, `${share.count} of ${share.of}`])),
          '',
          ...breakdownLines(score.agreement, 'judge', 'label'),
        ];
        const notes = score.usage && [`Used ${describeUsage(score.usage)}.`];
        return { json: score, lines, notes, status: score.ungraded.count > 0 ? EXIT.ungraded : EXIT.done };
      }),
    );
}

function addModelCommands(program: Command): void {
  program.commandsGroup('Models:');
  define(program, 'models', 'List the models, their roles and what they have used', 'models').action(perform(listing));
  const group = define(program, 'model', 'Set a model up, test it or score it', 'model add mine claude');
  addSettingCommands(group);
  addTrialCommands(group);
}

export const MODELS_COMMANDS: ((program: Command) => void)[] = [addModelCommands, addReviewCommands];
