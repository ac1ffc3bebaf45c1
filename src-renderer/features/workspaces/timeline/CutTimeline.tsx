import { ChevronLeft, ChevronRight, Info, OctagonX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { CERTAINTY_LIMITS } from '../../../../src-main/features/replay/shared/workspace';
import { oneLine } from '../../../../src-main/lib/words';
import { useCommands } from '../../../state/commands';
import { IconButton } from '../../../ui/Button';
import { Badge } from '../../../ui/feedback';
import { Popover } from '../../../ui/overlays';
import { CERTAINTY_PARTS, countByCertainty, type CutSliderProps, Ticks } from './Ticks';

function CutNumber({ at, total, onMove }: { at: number; total: number; onMove: (request: number) => void }): ReactNode {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      className="cut-number control"
      aria-label="Request to cut at"
      inputMode="numeric"
      style={{ width: `calc(${`${total}`.length}ch + 20px)` }}
      value={typed ?? at}
      onFocus={({ target }) => target.select()}
      onBlur={() => setTyped(undefined)}
      onKeyDown={({ key, currentTarget }) => (key === 'Enter' || key === 'Escape') && currentTarget.blur()}
      onChange={({ target: { value } }) => {
        setTyped(value);
        if (/^\d+$/.test(value)) onMove(Number(value));
      }}
    />
  );
}

function Legend(): ReactNode {
  return (
    <Popover label="How sure replay is" trigger={<IconButton label="What the colours mean" icon={Info} />}>
      <p>Each bar is one cut, split by the certainty of its files.</p>
      <dl className="legend">
        {CERTAINTY_PARTS.map(({ name, meaning }) => (
          <div key={name}>
            <dt className="swatch row" data-part={name}>
              {name}
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      {CERTAINTY_LIMITS.map((limit) => (
        <p key={limit} className="faint">
          {limit}
        </p>
      ))}
    </Popover>
  );
}

export function CutTimeline({ session, requests, at, known, resting, onMove }: CutSliderProps): ReactNode {
  const [hovered, setHovered] = useState<number>();
  const total = requests.length;
  const back = { title: 'Move the cut back', keys: 'ArrowLeft', run: () => onMove(at - 1) };
  const forward = { title: 'Move the cut forward', keys: 'ArrowRight', run: () => onMove(at + 1) };
  useCommands([
    back,
    forward,
    { title: 'Move the cut to the first request', keys: 'Home', run: () => onMove(1) },
    { title: 'Move the cut to the last request', keys: 'End', run: () => onMove(total) },
  ]);
  const previewed = hovered === undefined || hovered === at ? undefined : requests[hovered - 1];

  return (
    <section className="timeline" aria-label="Timeline">
      <div className="row">
        <strong>Cut at request</strong>
        <CutNumber {...{ at, total, onMove }} />
        <span className="faint">of {total.toLocaleString('en')}</span>
        <IconButton
          repeats
          label={back.title}
          keys={back.keys}
          icon={ChevronLeft}
          disabled={at === 1}
          onClick={back.run}
        />
        <IconButton
          repeats
          label={forward.title}
          keys={forward.keys}
          icon={ChevronRight}
          disabled={at === total}
          onClick={forward.run}
        />
        <span className="grow faint truncate">{previewed && `${previewed.n}: ${oneLine(previewed.text, 200)}`}</span>
        {known && (
          <p className="soundness row" role="status" aria-label="Certainty at the cut" aria-busy={known.request !== at}>
            {known.refused && (
              <Badge tone="bad" icon={OctagonX} hint="Supply or drop the files concerned">
                cut refused
              </Badge>
            )}
            {countByCertainty(known).map(({ name, files }) => (
              <span key={name} className="swatch row" data-part={name}>
                {files.toLocaleString('en')} {name}
              </span>
            ))}
          </p>
        )}
        <Legend />
      </div>
      <Ticks onHover={setHovered} {...{ session, requests, at, known, resting, onMove }} />
    </section>
  );
}
