import type { Failure } from './failure.ts';
import { type CheckedCandidate, type Ledger, ruleOn } from './ledger.ts';

/** A candidate on the train. One that changes nothing has its parent as its commit. */
export interface Car {
  commit: string;
  parent: string;
  /** Null while its checks run. */
  checked: CheckedCandidate | null;
}

export interface TrainDecision<C extends Car> {
  /** In order, each with the ledger as it stands after that commit. */
  land: { car: C; ledger: Ledger; unverified: string | null }[];
  blame: { car: C; failure: Failure }[];
  restack: C[];
  /** The cars that a new candidate has ahead of it. */
  line: C[];
  /** The commit that a new candidate goes on. */
  tail: string;
}

/** Decides who lands, who is blamed and who is restacked. `cars` are in the order that they joined. */
export function decideTrain<C extends Car>(
  branch: { tip: string; ledger: Ledger | null },
  cars: readonly C[],
): TrainDecision<C> {
  const decision: TrainDecision<C> = { land: [], blame: [], restack: [], line: [], tail: branch.tip };
  let ledger = branch.ledger;
  let allAheadPassed = true;

  for (const car of cars) {
    if (car.parent !== decision.tail) {
      decision.restack.push(car);
      continue;
    }
    const ruling = car.checked ? ruleOn(car.checked, ledger) : ({ type: 'pending' } as const);
    if (ruling.type === 'failed') {
      // With anything unlanded beneath it, the fault may be another's.
      if (car.parent === branch.tip) decision.blame.push({ car, failure: ruling.failure });
      continue;
    }
    if (ruling.type === 'passed') {
      ledger = ruling.ledger;
      if (allAheadPassed) decision.land.push({ car, ledger, unverified: ruling.unverified });
    } else {
      allAheadPassed = false;
    }
    decision.line.push(car);
    decision.tail = car.commit;
  }
  return decision;
}
