// The Viterbi algorithm, for a chain in which the cost of entering a state does not depend on the previous state.

/** One step of the chain. Each list has a cost for every state. */
export interface ViterbiStage {
  /** Of keeping a state from the stage before. */
  stay: number[];
  /** Of changing to a state. At the first stage, of starting in it. */
  enter: number[];
  /** Of being in a state here, however it was reached. */
  mismatch: number[];
}

export interface CheapestPath {
  /** The state at each stage. Among equals, the earlier state of the list wins. */
  states: number[];
  /** For each state, how much more the cheapest path costs that has it at this stage. */
  extraCosts(stage: number): number[];
}

const cost = (costs: number[] | undefined, state: number): number => costs?.[state] ?? Infinity;
const addCosts = (a: number[], b: number[]): number[] => a.map((value, state) => value + cost(b, state));
const cheapest = (costs: number[]): number => costs.indexOf(Math.min(...costs));

export function findCheapestPath(stages: ViterbiStage[]): CheapestPath {
  const upTo: number[][] = [];
  for (const { stay, enter, mismatch } of stages) {
    const last = upTo.at(-1);
    const best = last ? Math.min(...last) : 0;
    const arrival = enter.map((price, state) => Math.min(cost(last, state) + cost(stay, state), best + price));
    upTo.push(addCosts(arrival, mismatch));
  }

  const states: number[] = [];
  const totals: number[][] = [];
  let next: { stage: ViterbiStage; state: number; onward: number[] } | undefined;
  for (const [index, stage] of [...stages.entries()].reverse()) {
    const costs = upTo[index] ?? [];
    let state = cheapest(costs);
    let onward = costs.map(() => 0);
    if (next) {
      const { stay, enter, mismatch } = next.stage;
      const stayed = cost(costs, next.state) + cost(stay, next.state);
      if (stayed <= cost(costs, state) + cost(enter, next.state)) state = next.state;
      const ahead = addCosts(next.onward, mismatch);
      const changed = Math.min(...addCosts(ahead, enter));
      onward = addCosts(ahead, stay).map((staying) => Math.min(staying, changed));
    }
    states[index] = state;
    totals[index] = addCosts(costs, onward);
    next = { stage, state, onward };
  }

  return {
    states,
    extraCosts: (stage) => (totals[stage] ?? []).map((total) => total - cost(totals[stage], states[stage] ?? 0)),
  };
}
