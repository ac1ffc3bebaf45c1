// The log formats that Cutpoint reads. To add one:
// 1. Make a folder here whose `index.ts` exports a `LogFormat` (see `../format.ts`). `pi/` is a short example.
// 2. In its `read`, give requests, transcript entries and file events to the `SessionBuilder`. `../tools/` has helpers
//    for tool calls. Report what you cannot interpret with `builder.unknownMessage` or `builder.gap`: never guess.
// 3. Add it to the list below, and add a test in `test/sessions/`.
import type { LogFormat } from '../format';
import { atifFormat } from './atif';
import { claudeCodeFormat } from './claude-code';
import { codexFormat } from './codex';
import { geminiCliFormat } from './gemini-cli';
import { opencodeFormat } from './opencode';
import { piFormat } from './pi';

/** A log belongs to the first format that detects it. */
export const LOG_FORMATS: LogFormat[] = [
  claudeCodeFormat,
  codexFormat,
  geminiCliFormat,
  opencodeFormat,
  piFormat,
  atifFormat,
];
