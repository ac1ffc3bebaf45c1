// Follows what an agent prints: as text for people, and for a preset also as events.
import { StringDecoder } from 'node:string_decoder';
import { BoundedOutput } from '../platform/sandbox/process';
import type { Fields } from '../sessions/json';
import type { Account, AgentPreset } from './agents/preset';
import type { Keys } from './keys';

type Stream = 'stdout' | 'stderr';

const LONGEST_EVENT = 16 * 1024 * 1024;

function eventOf(line: string): Fields | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Fields) : undefined;
  } catch {
    return undefined;
  }
}

export class Listener {
  readonly account: Account = { answered: false };
  /** Both streams, with a preset's events in words. Keys are masked. */
  readonly shown = new BoundedOutput();
  readonly stdout = new BoundedOutput();
  /** Standard output as it came, for checks alone. */
  readonly unmasked = new BoundedOutput();
  private readonly decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  private readonly masks: Record<Stream | 'events', ReturnType<Keys['stream']>>;
  private line = '';

  constructor(
    keys: Keys,
    private readonly preset?: AgentPreset,
  ) {
    this.masks = { stdout: keys.stream(), stderr: keys.stream(), events: keys.stream() };
  }

  add(chunk: Buffer, stream: Stream): void {
    if (stream === 'stdout' && !this.preset) this.unmasked.add(chunk);
    this.take(this.masks[stream](this.decoders[stream].write(chunk)), stream);
  }

  end(): void {
    for (const stream of ['stdout', 'stderr'] as const) {
      this.take(this.masks[stream](this.decoders[stream].end(), true), stream);
    }
    if (this.line !== '') this.take('\n', 'stdout');
    this.shown.add(Buffer.from(this.masks.events('', true)));
  }

  private take(text: string, stream: Stream): void {
    const { preset } = this;
    if (stream === 'stdout' && !preset) this.stdout.add(Buffer.from(text));
    if (stream === 'stderr' || !preset) return this.shown.add(Buffer.from(text));
    this.line += text;
    if (!text.includes('\n') && this.line.length < LONGEST_EVENT) return;
    const lines = this.line.split('\n');
    this.line = lines.length > 1 ? (lines.pop() ?? '') : '';
    const words = lines.map((line) => {
      const event = eventOf(line);
      return event ? (preset.hear(event, this.account) ?? '') : `${line}\n`;
    });
    // A model's reply comes in pieces, which may part a key.
    this.shown.add(Buffer.from(this.masks.events(words.join(''))));
  }
}
