import { calcPrice } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Usage } from '../conversation/types.ts';
import type { Price } from '../exchange/relay.ts';
import { matchesPattern } from '../text/pattern.ts';
import type { Config } from './config.ts';

type Rates = Config['prices'][string];

/** The lowest count of input tokens above which some model gets dearer. */
const FLAT_UP_TO = 32_000;
const SAMPLE = 1000;

function listPrice(provider: string, model: string, usage: Omit<Usage, 'estimated'>): number | undefined {
  try {
    const providerId = provider === 'gemini' ? 'google' : provider;
    return (calcPrice(usage, model, { providerId }) ?? calcPrice(usage, model))?.total_price;
  } catch {
    // It throws on counts that do not add up, which is no reason to lose an answer.
    return undefined;
  }
}

function listRates(provider: string, model: string): Rates | false {
  const rate = (counts: Partial<Usage>) => {
    const price = listPrice(provider, model, { input_tokens: SAMPLE, output_tokens: 0, ...counts });
    return price === undefined ? undefined : (price * 1e6) / SAMPLE;
  };
  const [input, output = 0] = [rate({}), rate({ input_tokens: 0, output_tokens: SAMPLE })];
  return (
    input !== undefined && {
      input,
      output,
      cache_read: rate({ cache_read_tokens: SAMPLE }),
      cache_write: rate({ cache_write_tokens: SAMPLE }),
    }
  );
}

function cost({ input, output, cache_read = input, cache_write = input }: Rates, usage: Usage): number {
  const { input_tokens, output_tokens, cache_read_tokens: read = 0, cache_write_tokens: written = 0 } = usage;
  return (
    (Math.max(0, input_tokens - read - written) * input +
      read * cache_read +
      written * cache_write +
      output_tokens * output) /
    1e6
  );
}

/** The configuration's prices, and otherwise the published ones. Finding a model takes long, so its rates are kept. */
export function createPrice(overrides: Config['prices']): Price {
  const known = new LRUCache<string, Rates | false>({ max: 1000, ttl: 600_000, ttlResolution: 1000 });
  const given = Object.entries(overrides);
  return (provider, model, usage) => {
    for (const [pattern, rates] of given) if (matchesPattern(pattern, model)) return cost(rates, usage);
    if (usage.input_tokens > FLAT_UP_TO) {
      const { estimated: _, ...counts } = usage;
      return listPrice(provider, model, counts);
    }
    const key = `${provider} ${model}`;
    let rates = known.get(key);
    if (rates === undefined) {
      rates = listRates(provider, model);
      known.set(key, rates);
    }
    return rates ? cost(rates, usage) : undefined;
  };
}
