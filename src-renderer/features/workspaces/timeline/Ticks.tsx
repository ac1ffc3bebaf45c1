import { useVirtualizer } from '@tanstack/react-virtual';
import { X } from 'lucide-react';
import { memo, type PointerEvent, type ReactNode, useEffect } from 'react';
import type { CutSoundness } from '../../../../src-main/features/replay/shared/file-tree';
import { oneLine } from '../../../../src-main/lib/words';
import { useWidth } from '../../../lib/useWidth';
import { ErrorNote } from '../../../ui/feedback';
import type { RequestRow } from '../../sessions/queries';
import { compareToCut } from '../../sessions/transcript/useTranscriptPosition';
import { useSoundness } from './useSoundness';

export const CERTAINTY_PARTS = [
  { name: 'verified', meaning: 'A named proof holds, so the bytes are exact.' },
  { name: 'inferred', meaning: 'No proof holds, and no evidence speaks against it.' },
  { name: 'doubtful', meaning: 'The best guess, but some evidence speaks against it. Have a look.' },
  { name: 'unknown', meaning: 'It may have existed, but its content is lost. Listed, not written.' },
  { name: 'decided', meaning: 'You supplied or dropped it.' },
] as const;

const WIDTHS = { min: 22, max: 64 };

export interface CutSliderProps {
  session: string;
  requests: RequestRow[];
  at: number;
  /** Of the tree on screen, which lags behind `at` while the next one loads. */
  known?: CutSoundness;
  /** The cut has stopped moving, so the engine has time for the others. */
  resting: boolean;
  onMove: (request: number) => void;
}

interface TicksProps extends CutSliderProps {
  onHover: (request: number | undefined) => void;
}

/** The parts that hold any file. The doubtful files are among the inferred, and get a part of their own. */
export function countByCertainty(soundness: CutSoundness): { name: string; files: number }[] {
  const counts = { ...soundness, inferred: soundness.inferred - soundness.doubtful };
  return CERTAINTY_PARTS.map(({ name }) => ({ name, files: counts[name] })).filter(({ files }) => files > 0);
}

function describe(soundness: CutSoundness | undefined): string {
  if (!soundness) return 'not replayed yet';
  const parts = countByCertainty(soundness).map(({ name, files }) => `${files} ${name}`);
  return [...(soundness.refused ? ['cut refused'] : []), ...parts].join(', ') || 'no files';
}

interface TickProps {
  n: number;
  width: number;
  side: string;
  numbered: boolean;
  abandoned?: boolean;
  soundness?: CutSoundness;
}

const Tick = memo(function Tick({ n, width, side, numbered, abandoned, soundness }: TickProps): ReactNode {
  return (
    <div
      className="tick"
      title={`Request ${n}: ${describe(soundness)}`}
      data-side={side}
      data-abandoned={abandoned || undefined}
      style={{ left: (n - 1) * width, width }}
    >
      <div className="tick-bar">
        {soundness &&
          countByCertainty(soundness).map(({ name, files }) => (
            <span key={name} data-part={name} style={{ flex: files }} />
          ))}
        {soundness?.refused && <X />}
      </div>
      <span className="tick-number">{numbered ? n : '·'}</span>
    </div>
  );
});

/** One tick for each request, evenly spaced, since a session's pauses say nothing about its work. */
export function Ticks({ session, requests, at, known, resting, onMove, onHover }: TicksProps): ReactNode {
  const [scroller, room] = useWidth();
  const total = requests.length;
  const width = Math.max(WIDTHS.min, Math.min(WIDTHS.max, Math.floor(room / total)));
  // eslint-disable-next-line react-hooks/incompatible-library -- Nothing that it returns leaves this component.
  const virtualizer = useVirtualizer({
    horizontal: true,
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => width,
    scrollPaddingStart: 3 * width,
    scrollPaddingEnd: 3 * width,
    useFlushSync: false,
  });
  useEffect(() => virtualizer.measure(), [virtualizer, width]);
  useEffect(() => virtualizer.scrollToIndex(at - 1), [virtualizer, at, room]);

  const ticks = virtualizer.getVirtualItems();
  const { cuts, error } = useSoundness(
    session,
    ticks.map(({ index }) => index + 1),
    resting,
  );
  if (known) cuts.set(known.request, known);

  function requestUnder({ clientX, currentTarget }: PointerEvent): number {
    return Math.max(1, Math.min(total, Math.ceil((clientX - currentTarget.getBoundingClientRect().left) / width)));
  }

  return (
    <>
      <div ref={scroller} className="ticks" onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}>
        <div
          role="slider"
          tabIndex={0}
          aria-label="Cut"
          aria-valuemin={1}
          aria-valuemax={total}
          aria-valuenow={at}
          aria-valuetext={`Request ${at}: ${oneLine(requests[at - 1]?.text ?? '')}`}
          style={{ width: total * width }}
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            onMove(requestUnder(event));
          }}
          onPointerMove={(event) => {
            const n = requestUnder(event);
            onHover(n);
            if (n !== at && event.currentTarget.hasPointerCapture(event.pointerId)) onMove(n);
          }}
          onPointerLeave={() => onHover(undefined)}
        >
          {ticks.map(({ index }) => {
            const n = index + 1;
            // Long numbers would run into each other.
            const numbered = n === at || width >= 8 * `${n}`.length + 4 || (n % 5 === 0 && Math.abs(n - at) > 1);
            const side = compareToCut(n, at);
            return (
              <Tick
                key={n}
                soundness={cuts.get(n)}
                abandoned={requests[index]?.abandoned}
                {...{ n, width, side, numbered }}
              />
            );
          })}
        </div>
      </div>
      <ErrorNote error={error} />
    </>
  );
}
