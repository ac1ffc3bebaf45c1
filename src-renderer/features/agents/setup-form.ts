// A setup as it is typed into a form, and back.
import { Setup } from '../../../src-main/features/agents/shared/setup';
import { splitTrimmedLines, splitWords } from '../../lib/lists';

export type SetupForm = Record<Exclude<keyof Setup, 'gpus' | 'web' | 'agent'>, string> &
  Required<Pick<Setup, 'gpus' | 'web' | 'agent'>>;
type Problems = Partial<Record<keyof Setup, string>>;

const optionalNumber = (text: string): number | undefined => (text.trim() ? Number(text) : undefined);

export function toSetupForm(setup: Partial<Setup> = {}): SetupForm {
  return {
    name: setup.name ?? '',
    agent: setup.agent ?? 'claude-code',
    command: setup.command ?? '',
    model: setup.model ?? '',
    baseUrl: setup.baseUrl ?? '',
    variables: setup.variables?.join(' ') ?? '',
    hosts: setup.hosts?.join(' ') ?? '',
    ports: setup.ports?.join(' ') ?? '',
    allow: setup.allow?.join('\n') ?? '',
    gpus: setup.gpus ?? false,
    minutes: setup.minutes?.toString() ?? '',
    memory: setup.memory?.toString() ?? '',
    disk: setup.disk?.toString() ?? '',
    web: setup.web ?? false,
  };
}

const NUMBERS: Problems = {
  minutes: 'It must be a number of minutes above 0, and at most a week.',
  memory: 'It must be a number of gigabytes above 0.',
  disk: 'It must be a number of gigabytes above 0.',
  ports: 'Each must be a whole number from 1 to 65535.',
};

export function parseSetupForm(form: SetupForm): { setup?: Setup; problems: Problems } {
  const { data, error } = Setup.safeParse({
    ...form,
    command: form.command.trim() || undefined,
    model: form.model.trim() || undefined,
    baseUrl: (form.agent !== 'command' && form.baseUrl.trim()) || undefined,
    variables: splitWords(form.variables),
    hosts: splitWords(form.hosts),
    ports: splitWords(form.ports).map(Number),
    allow: splitTrimmedLines(form.allow),
    minutes: optionalNumber(form.minutes),
    memory: optionalNumber(form.memory),
    disk: optionalNumber(form.disk),
    web: form.web || undefined,
  });
  const problems: Problems = {};
  for (const { path, message } of error?.issues ?? []) {
    const field = path[0] as keyof Setup;
    problems[field] ??= NUMBERS[field] ?? `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
  }
  return { setup: data, problems };
}
