// Parses a shell command: which parts ran, in which folder, with which variables, and where their output went.
import {
  type Command,
  type CommandNode,
  type For,
  parse,
  type ParsedScript,
  type Redirection,
  type Statement,
} from 'unbash';
import { baseName, isWindowsPath, resolveRecorded } from '../../../lib/paths';
import type { CommandEvent as LoggedCommand } from '../../sessions/shared/events';
import { bindOutput, hasErrorFrom } from './bind-output';
import {
  type FileOperation,
  hasHole,
  HOLE,
  isLiteral,
  knownText,
  type Likelihood,
  MAX_TEXT_LENGTH,
  type OutputPiece,
  type ShellEffect,
} from './effects';
import { expandHereDoc, expandUnsplit, expandWord, type ShellScope } from './expand-words';
import { parseProgram, stripWrappers } from './programs/registry';
import {
  capStatus,
  chainStatuses,
  type RunStatus,
  type ShellNode,
  statusInFailedChain,
  toLikelihood,
  unconfirmed,
} from './run-status';

/** A command with more parts than this, once its loops are unrolled, is opaque. */
const MAX_PARTS = 3000;

const unknownOutput = (): OutputPiece[] => [{}];

export interface CommandEffects {
  effects: ShellEffect[];
  /** It started something that may outlive it. */
  detaches: boolean;
}

class CommandWalker implements ShellScope {
  readonly effects: ShellEffect[] = [];
  detaches = false;
  private variables = new Map<string, string>();
  private stopsOnError = false;
  /** After an `exit`, a status of 0 no longer shows that the last part ran. */
  private mayHaveLeft = false;
  private parts = 0;
  private characters = 0;
  private status: RunStatus = 'certain';

  constructor(
    private cwd: string,
    private readonly output: () => string | undefined,
  ) {}

  variable(name: string): string | undefined {
    if (name === 'HOME')
      return this.variables.get(name) ?? /^(\/(home|Users)\/[^/]+|\/root)(?=\/|$)/.exec(this.cwd)?.[0];
    return this.countCharacters(name === 'PWD' ? this.cwd : this.variables.get(name));
  }

  substitute(script: ParsedScript | undefined): string | undefined {
    const status = unconfirmed(this.status);
    return knownText(this.inSubshell(() => (script ? this.script(script, status) : this.opaque([HOLE], status))));
  }

  private countCharacters(text: string | undefined): string | undefined {
    if ((this.characters += text?.length ?? 0) > MAX_TEXT_LENGTH) throw new RangeError('too much text');
    return text;
  }

  script(script: ParsedScript, status: RunStatus): OutputPiece[] {
    if (script.errors?.length) throw new SyntaxError(script.errors[0]?.message);
    return this.list(script.commands, status);
  }

  private list(statements: readonly Statement[], status: RunStatus, input?: OutputPiece[]): OutputPiece[] {
    const commands = statements.map(({ command }) => command);
    return statements.flatMap(({ command, background }, at) => {
      if (background) {
        this.detaches = true;
        return this.inSubshell(() => [...this.node(command, capStatus(status, 'maybe')), {}]);
      }
      let own = at === statements.length - 1 ? status : unconfirmed(status);
      if (this.stopsOnError && status === 'failed') own = statusInFailedChain(commands, at, this.output());
      else if (this.stopsOnError && command.type === 'Command') own = status;
      return this.node(command, this.mayHaveLeft ? unconfirmed(own) : own, input);
    });
  }

  private node(node: ShellNode, status: RunStatus, input?: OutputPiece[]): OutputPiece[] {
    if (++this.parts > MAX_PARTS) throw new RangeError('too many parts');
    this.status = status;
    const walkBranches = (...lists: ({ commands: readonly Statement[] } | undefined)[]): OutputPiece[] => {
      for (const list of lists) this.list(list?.commands ?? [], capStatus(status, 'maybe'));
      return unknownOutput();
    };
    switch (node.type) {
      case 'Command':
        return this.command(node, status, input);
      case 'AndOr': {
        const statuses = chainStatuses(node, status, this.output);
        return node.commands.flatMap((link, at) => this.node(link, statuses[at] ?? status, input));
      }
      case 'Pipeline': {
        const negated = node.prefixes.some(({ type }) => type === 'Negation');
        const stage = (piped: OutputPiece[] | undefined, command: CommandNode, at: number): OutputPiece[] =>
          this.node(command, at === node.commands.length - 1 && !negated ? status : unconfirmed(status), piped);
        if (node.commands.length === 1) return node.commands.flatMap((command) => stage(input, command, 0));
        return (
          node.commands.reduce((piped, command, at) => this.inSubshell(() => stage(piped, command, at)), input) ?? []
        );
      }
      case 'Redirected':
        return this.redirected(node.redirects, status, input, (given) => this.node(node.command, status, given));
      case 'Subshell':
        return this.inSubshell(() => this.list(node.body.commands, status, input));
      case 'BraceGroup':
        return this.list(node.body.commands, status, input);
      case 'For':
        return this.loop(node, status);
      case 'If':
        return walkBranches(
          node.clause,
          node.then,
          ...node.elif.flatMap(({ clause, then }) => [clause, then]),
          node.else,
        );
      case 'While':
        this.variables.clear();
        return walkBranches(node.clause, node.body);
      case 'Case':
        expandUnsplit(node.word, this);
        return walkBranches(...node.items.map(({ body }) => body));
      case 'ArithmeticFor':
        this.variables.clear();
        return walkBranches(node.body);
      default:
        // A function may replace any program, so a command that defines one cannot be parsed.
        throw new SyntaxError(`${node.type} is not read`);
      // A test or an arithmetic command may hide a command or set a variable.
      case 'TestCommand':
      case 'ArithmeticCommand':
        if (node.type === 'ArithmeticCommand') this.variables.clear();
        return /"CommandExpansion"|"ArithmeticCommandExpansion"/.test(JSON.stringify(node))
          ? this.opaque([HOLE], status)
          : [];
    }
  }

  private loop({ name, wordlist, body }: For, status: RunStatus): OutputPiece[] {
    const values = wordlist?.flatMap((word) => expandWord(word, this)) ?? [HOLE];
    return values.flatMap((value) => {
      this.variables.set(name.value, value.replace(/[\ufdd1\ufdd2]/g, HOLE));
      // A wildcard stands for any number of rounds.
      const isOneRound = isLiteral(value) && status !== 'failed';
      return this.list(body.commands, isOneRound ? unconfirmed(status) : capStatus(status, 'maybe'));
    });
  }

  private command(node: Command, status: RunStatus, input?: OutputPiece[]): OutputPiece[] {
    if (status === 'likely' && hasErrorFrom(node, this.output())) status = 'failed';
    const assign = (name: string, value: string): void => {
      if (status !== 'unlikely') this.variables.set(name, status === 'maybe' ? HOLE : value);
    };
    const assignments = [...node.prefix, ...node.args].flatMap((part) => (part.type === 'Assignment' ? part : []));
    const values = assignments.map(({ value, append, index }) => {
      const text =
        value.type === 'Word'
          ? expandUnsplit(value, this)
          : (value.elements.map((word) => expandUnsplit(word, this)), HOLE);
      return append || index ? HOLE : text;
    });
    const words = [node.name, ...node.args].flatMap((word) => (word?.type === 'Word' ? expandWord(word, this) : []));
    if (!node.name || node.args.some(({ type }) => type === 'Assignment')) {
      assignments.forEach(({ name }, at) => assign(name, values[at] ?? HOLE));
    }
    return this.redirected(
      node.redirects,
      status,
      input,
      (given) => this.builtIn(words, status) ?? this.program(stripWrappers(words), status, given),
    );
  }

  private builtIn([name, ...args]: string[], status: RunStatus): OutputPiece[] | undefined {
    switch (name) {
      case 'cd':
      case 'pushd':
      case 'popd': {
        const [to = (name === 'cd' && this.variable('HOME')) || HOLE] = args.filter((arg) => !/^-[-LP]/.test(arg));
        if (status === 'unlikely' || status === 'failed') return status === 'failed' ? unknownOutput() : [];
        this.cwd = status === 'maybe' || to === '-' || !isLiteral(to) ? HOLE : this.path(to);
        return name === 'cd' ? [] : unknownOutput();
      }
      case 'set':
        if (args.some((arg) => /^[-+][a-z]*e/.test(arg))) this.stopsOnError = args.some((arg) => /^-[a-z]*e/.test(arg));
        // Tracing prints between the parts, and the other two change what a wildcard or a redirect does.
        if (args.some((arg) => /^-[a-z]*[fC]|^no(glob|clobber)/.test(arg))) return undefined;
        return args.some((arg) => /^-[a-z]*[xv]/.test(arg)) ? unknownOutput() : [];
      case 'exit':
      case 'return':
      case 'break':
      case 'continue':
        this.mayHaveLeft = true;
        return [];
      case 'read':
      case 'unset':
      case 'source':
      case '.':
      case 'eval':
      case 'exec':
        this.variables.clear();
        this.mayHaveLeft ||= name === 'exec';
        return name === 'read' || name === 'unset' ? [] : undefined;
      case 'local':
      case 'declare':
        // These options change every value that the variable is given from then on.
        if (args.some((arg) => /^-\w*[cilnu]/.test(arg))) throw new SyntaxError(`${name} with options is not read`);
        return [];
      case undefined:
      case 'export':
      case 'readonly':
        return [];
      default:
        return undefined;
    }
  }

  private program(words: string[], status: RunStatus, input?: OutputPiece[]): OutputPiece[] {
    const [program = '', ...args] = words;
    const name = /^(\/usr)?(\/local)?\/bin\//.test(program) ? baseName(program) : program;
    if (/^(ba|z|da)?sh$/.test(name) && /^-[lei]*c$/.test(args[0] ?? '') && isLiteral(args[1] ?? HOLE)) {
      return this.inSubshell(() => (this.variables.clear(), this.script(parse(args[1] ?? ''), status)));
    }
    const record = <Operation extends FileOperation>(operation: Operation): Operation => this.record(operation, status);
    const printed = parseProgram({ name, args, cwd: this.cwd, input, path: (word) => this.path(word), record });
    if (!printed) return this.opaque(words, status, input);
    if (printed.length > MAX_PARTS) throw new RangeError('too many parts');
    for (const { text } of printed) this.countCharacters(text);
    if (status === 'unlikely') return [];
    return status === 'maybe' || status === 'failed' ? unknownOutput() : printed;
  }

  private opaque(argv: string[], status: RunStatus, input?: OutputPiece[]): OutputPiece[] {
    const run: FileOperation = {
      kind: 'run',
      argv,
      cwd: this.cwd,
      input: knownText(input),
      inputFile: input?.[0]?.view?.path,
    };
    this.record(run, status === 'failed' ? 'likely' : status);
    return status === 'unlikely' ? [] : unknownOutput();
  }

  private redirected(
    redirects: readonly Redirection[],
    status: RunStatus,
    input: OutputPiece[] | undefined,
    run: (input?: OutputPiece[]) => OutputPiece[],
  ): OutputPiece[] {
    const files: { path: string; append: boolean; takesOutput: boolean }[] = [];
    let elsewhere = false;
    let withErrors = false;
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') input = [{ text: expandHereDoc(redirect, this) }];
      else if (!redirect.target) throw new SyntaxError('a redirect has no target');
      else if (redirect.type === 'HereString') input = [{ text: `${expandUnsplit(redirect.target, this)}\n` }];
      else {
        const [target = HOLE] = expandWord(redirect.target, this);
        const { operator, descriptor } = redirect;
        const takesOutput =
          descriptor === undefined || (descriptor.type === 'FileDescriptor' && descriptor.value === 1);
        if (operator === '<') input = this.program(['cat', '--', target], status);
        else if (operator === '<&' || (operator === '>&' && /^[\d-]+$/.test(target))) withErrors ||= takesOutput;
        else if (/^\/dev\/(std|tty|fd)/.test(target)) withErrors = true;
        else {
          if (takesOutput) for (const file of files) file.takesOutput = false;
          elsewhere ||= takesOutput;
          if (target !== '/dev/null')
            files.push({ path: this.path(target), append: operator.endsWith('>>') || operator === '<>', takesOutput });
        }
      }
    }
    const pieces = run(input);
    for (const { path, append, takesOutput } of files) {
      // The shell opens the file first, so it is emptied even if the program then fails, or reads that very file.
      const isKnown = takesOutput && !withErrors && !pieces.some(({ view }) => view?.path === path);
      const write: FileOperation = { kind: 'write', path, append, pieces: isKnown ? pieces : unknownOutput() };
      this.record(write, status === 'failed' ? 'likely' : status);
    }
    if (withErrors || (elsewhere && status === 'failed')) return unknownOutput();
    return elsewhere ? [] : pieces;
  }

  private record<Operation extends FileOperation>(operation: Operation, status: RunStatus): Operation {
    const effect = Object.assign(operation, { likelihood: toLikelihood(operation, status) });
    this.effects.push(effect);
    return effect;
  }

  private path(word: string): string {
    if (word.startsWith(HOLE)) return word;
    return hasHole(this.cwd) && !word.startsWith('/') ? `${HOLE}/${word}` : resolveRecorded(this.cwd, word);
  }

  /** Walks part of the command as a subshell, whose folder and variables end with it. */
  private inSubshell(work: () => OutputPiece[]): OutputPiece[] {
    const { cwd, variables, stopsOnError, status } = this;
    this.variables = new Map(variables);
    try {
      return work();
    } finally {
      Object.assign(this, { cwd, variables, stopsOnError, status });
    }
  }
}

/** Finds a command's effects without executing anything. One that cannot be parsed is a single opaque run. */
export function parseShellCommand(
  command: Pick<LoggedCommand, 'text' | 'cwd' | 'exitCode' | 'output'>,
  ran?: Likelihood,
): CommandEffects {
  const { text, cwd, exitCode } = command;
  let cached: { output?: string } | undefined;
  const output = (): string | undefined => (cached ??= { output: command.output }).output;
  // On Windows the same words may be PowerShell's, and mean something else.
  const onSuccess = isWindowsPath(cwd) ? 'likely' : 'certain';
  const onExit = exitCode === 0 ? onSuccess : 'failed';
  const walk = new CommandWalker(cwd, output);
  try {
    const pieces = walk.script(parse(text), ran ?? (exitCode === undefined ? 'maybe' : onExit));
    bindOutput(pieces, output);
    for (const { startOf } of pieces) if (startOf) startOf.shown = true;
    return { effects: walk.effects, detaches: walk.detaches };
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    const run: ShellEffect = { kind: 'run', argv: ['sh', '-c', text], cwd, likelihood: 'likely' };
    return { effects: [run], detaches: /(?<![&>|<])&(?![&>])/.test(text) };
  }
}
