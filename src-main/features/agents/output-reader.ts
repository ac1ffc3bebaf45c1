// Reads an agent's output as it comes: as masked text for people, and for a preset also as JSON events.
import { StringDecoder } from 'node:string_decoder';
import { BoundedOutput } from '../../platform/sandbox/process';
import type { KeyMasker } from '../../platform/secrets/key-masker';
import type { JsonFields } from '../sessions/files/json';
import type { AgentPreset, EventSummary } from './presets/preset';

type Stream = 'stdout' | 'stderr';

const MAX_EVENT_LENGTH = 16 * 1024 * 1024;

function parseEvent(line: string): JsonFields | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as JsonFields) : undefined;
  } catch {
    return undefined;
  }
}

export class AgentOutputReader {
  readonly summary: EventSummary = { answered: false };
  /** Both streams, with a preset's events as readable text. Keys are masked. */
  readonly shown = new BoundedOutput();
  readonly stdout = new BoundedOutput();
  /** Standard output with keys in it, for checks only. */
  readonly unmasked = new BoundedOutput();
  private readonly decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  private readonly masks: Record<Stream | 'events', ReturnType<KeyMasker['stream']>>;
  private line = '';

  constructor(
    keys: KeyMasker,
    private readonly preset?: AgentPreset,
  ) {
    this.masks = { stdout: keys.stream(), stderr: keys.stream(), events: keys.stream() };
  }

  add(chunk: Buffer, stream: Stream): void {
    if (stream === 'stdout' && !this.preset) this.unmasked.add(chunk);
    this.addMasked(this.masks[stream](this.decoders[stream].write(chunk)), stream);
  }

  end(): void {
    for (const stream of ['stdout', 'stderr'] as const) {
      this.addMasked(this.masks[stream](this.decoders[stream].end(), true), stream);
    }
    if (this.line !== '') this.addMasked('\n', 'stdout');
    this.shown.add(Buffer.from(this.masks.events('', true)));
  }

  private addMasked(text: string, stream: Stream): void {
    const { preset } = this;
    if (stream === 'stdout' && !preset) this.stdout.add(Buffer.from(text));
    if (stream === 'stderr' || !preset) return this.shown.add(Buffer.from(text));
    this.line += text;
    if (!text.includes('\n') && this.line.length < MAX_EVENT_LENGTH) return;
    const lines = this.line.split('\n');
    this.line = lines.length > 1 ? (lines.pop() ?? '') : '';
    const words = lines.map((line) => {
      const event = parseEvent(line);
      return event ? (preset.readEvent(event, this.summary) ?? '') : `${line}\n`;
    });
    // A model's reply is streamed in chunks, so a key may span two events.
    this.shown.add(Buffer.from(this.masks.events(words.join(''))));
  }
}
