// What a running gateway prints: lines for a person, or JSON lines for a collector.
import type { Writable } from 'node:stream';
import type { DecisionRecord } from '../audit/types.ts';
import { SluisError } from '../errors.ts';
import type { GatewayOptions } from '../gateway/gateway.ts';
import { visibleLines } from '../text/inert.ts';
import { decisionLine } from './decision-line.ts';

const FLUSH_MS = 100;

export type ServeLog = Required<Pick<GatewayOptions, 'onRecord' | 'onError' | 'onNotice'>>;

/** Writes in batches, since one write for each decision would cost as much as the decision. */
function batched(stream: Writable): { write(text: string): void } {
  let pending = '';
  const flush = () => {
    stream.write(pending);
    pending = '';
  };
  return {
    write(text) {
      if (pending === '') setTimeout(flush, FLUSH_MS);
      pending += text;
    },
  };
}

/** Of a fault of our own only the place is logged, since its message could quote content. */
function traceOf({ code, cause }: SluisError): string | undefined {
  if (cause instanceof SluisError) return traceOf(cause) ?? cause.message;
  if (code !== 'INTERNAL' || !(cause instanceof Error)) return undefined;
  return [cause.name, ...(cause.stack?.match(/^ {4}at .*/gm) ?? [])].join('\n');
}

/** Its record has told of a withheld call already. */
const isNews = ({ code }: SluisError) => code !== 'CALL_WITHHELD';

export function plainLog(stream: Writable = process.stdout): ServeLog {
  const out = batched(stream);
  return {
    onRecord: (record) => out.write(`${decisionLine(record)}\n`),
    onNotice: (message) => console.log(visibleLines(message)),
    onError(error) {
      if (isNews(error))
        console.error(
          visibleLines([`sluis: ${error.code}: ${error.message}`, traceOf(error)].filter(Boolean).join('\n')),
        );
    },
  };
}

function summary(record: DecisionRecord): object {
  const {
    id,
    tenant,
    application,
    key_id,
    route,
    model_used,
    policy_version,
    mode,
    outcome,
    risk_score,
    usage,
    cost_usd,
    error,
  } = record;
  const calls = record.calls.map(({ tool, decision, approval }) => ({
    tool,
    decision: decision.kind,
    reason: decision.reasons[0].code,
    approval_id: approval?.id,
  }));
  return {
    record_id: id,
    tenant,
    application,
    key_id,
    route,
    model_used,
    policy_version,
    mode,
    outcome,
    risk_score,
    calls,
    usage,
    cost_usd,
    error,
  };
}

export async function jsonLog(stream: Writable = process.stdout): Promise<ServeLog> {
  const { pino } = await import('pino');
  const log = pino(
    { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    batched(stream),
  );
  return {
    onRecord: (record) => log.info(summary(record), 'decision'),
    onNotice: (message) => log.info(message),
    onError(error) {
      if (isNews(error))
        log[error.status < 500 ? 'warn' : 'error']({ code: error.code, trace: traceOf(error) }, error.message);
    },
  };
}
