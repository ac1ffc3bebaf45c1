// The log formats that Cutpoint reads. To add one:
// 1. Make a folder here whose `index.ts` exports a `LogFormat` (see `../format.ts`). `pi/` is a short example.
// 2. In its `read`, give requests, transcript entries and file events to the `SessionBuilder`. `../tools/` has helpers
//    for tool calls. Report what you cannot interpret with `builder.unknownMessage` or `builder.gap`: never guess.
// 3. Add it to the list below, and add a test in `test/sessions/`.
import type { Format } from '../format';
import { atif } from './atif';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { geminiCli } from './gemini-cli';
import { opencode } from './opencode';
import { pi } from './pi';

/** A log belongs to the first format that detects it. */
export const FORMATS: Format[] = [claudeCode, codex, geminiCli, opencode, pi, atif];
