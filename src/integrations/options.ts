import type { Caller } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { callerOf, type Firewall, type RequestOptions } from '../library/firewall.ts';
import { isRecord } from '../text/json.ts';

/** What every door in the application's own process takes. */
export type DoorOptions = {
  /** From `createFirewall()`. Doors that share one share its policy, approvals and records. */
  readonly firewall: Firewall;
  /** Who is asking, unless a request says otherwise. */
  readonly caller?: Partial<Caller>;
};

const REQUEST_FIELDS = ['caller', 'context', 'approval_ids'];

/** Reads what a framework carries for us in an untyped field. `place` names that field in an error. */
export function requestOptions(door: DoorOptions, given: unknown, place: string): RequestOptions & { caller: Caller } {
  // A misspelt field would leave passages unmarked, or a request in the default tenant.
  if (given !== undefined && (!isRecord(given) || Object.keys(given).some((key) => !REQUEST_FIELDS.includes(key)))) {
    throw new SluisError('USAGE', `${place} takes only ${REQUEST_FIELDS.join(', ')}.`);
  }
  const request: RequestOptions = given ?? {};
  return { ...request, caller: callerOf(door.caller, request.caller) };
}
