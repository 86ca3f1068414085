// Stage 2 as the gate runs it: once per content, and never with an error that gets out.
import type { Policy } from '../authorize/policy/types.ts';
import type { ContextItem, ScanOutcome } from '../conversation/items.ts';
import { messageOf } from '../errors.ts';
import { applyExceptions } from '../scan/exceptions.ts';
import { scanned } from '../scan/result.ts';
import type { ScanKind, Scanner } from '../scan/types.ts';
import { Recent } from '../text/recent.ts';

function kindOf({ part, groundsNothing, provenance: { trust_class } }: ContextItem): ScanKind | undefined {
  if (part.role === 'assistant' && trust_class === 'model_output') return undefined;
  if (groundsNothing || trust_class === 'developer_instruction' || trust_class === 'tool_description')
    return 'instructions';
  return trust_class === 'authenticated_user_input' || trust_class === 'anonymous_user_input' ? 'direct' : 'indirect';
}

type Keys = Readonly<Record<ScanKind, string>>;
const keysByVersion = new Recent<string, Keys>(100);

/** The keys of a scanner's outcomes in a memo. Made once, since every memo keeps its key. */
function keysOf({ version }: Scanner): Keys {
  const known = keysByVersion.get(version);
  if (known) return known;
  const keyFor = (kind: ScanKind) => JSON.stringify(['scan', kind, version]);
  const keys = { direct: keyFor('direct'), indirect: keyFor('indirect'), instructions: keyFor('instructions') };
  keysByVersion.set(version, keys);
  return keys;
}

const failed = (error: unknown): ScanOutcome => ({ status: 'failed', reason: messageOf(error) });

function cachedScan(
  scanner: Scanner,
  keys: Keys,
  item: ContextItem,
  kind: ScanKind,
): ScanOutcome | Promise<ScanOutcome> {
  const { memo, text, part } = item;
  if (part.scan) return part.scan;
  if (part.kind === 'stored') return { status: 'unscanned', reason: 'The provider keeps this content.' };
  const key = part.attachment ? `${keys[kind]} ${part.attachment.mediaType}` : keys[kind];
  // Only this function writes under such a key.
  const known = memo.get(key) as ScanOutcome | undefined;
  if (known) return known;
  const keep = (outcome: ScanOutcome) => {
    if (outcome.status !== 'failed') memo.set(key, outcome);
    return outcome;
  };
  try {
    const outcome = scanner.scan({ text, kind, attachment: part.attachment });
    return outcome instanceof Promise ? outcome.then(keep, failed) : keep(outcome);
  } catch (error) {
    return failed(error);
  }
}

export async function scanItems(
  scanner: Scanner,
  policy: Policy,
  items: readonly ContextItem[],
): Promise<ContextItem[]> {
  const kinds = items.map(kindOf);
  const keys = keysOf(scanner);
  const started = items.map((item, i) => kinds[i] && cachedScan(scanner, keys, item, kinds[i]));
  // Each item is held against the request that came before it, so that its result never changes later.
  let request = items.find((_, i) => kinds[i] === 'direct')?.text ?? '';
  const judged: ContextItem[] = [];
  for (const [i, item] of items.entries()) {
    const outcome = started[i];
    let scan = outcome instanceof Promise ? await outcome : outcome;
    if (kinds[i] === 'direct') request = item.text;
    if (scan?.status === 'scanned') {
      try {
        const weighed = (kinds[i] === 'indirect' && scanner.againstRequest?.(scan, item.text, request)) || scan;
        const result = applyExceptions(weighed, policy.scanner.exceptions, item.provenance);
        if (result !== scan) scan = scanned(result);
      } catch (error) {
        scan = failed(error);
      }
    }
    judged.push(scan ? { ...item, scan } : item);
  }
  return judged;
}
