// Every label takes its values from a fixed list, so no tenant, key, tool or model shows in a metric.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { DecisionRecord } from '../../audit/types.ts';
import type { HttpResponse } from '../../exchange/http.ts';
import type { InFlight } from '../in-flight.ts';
import type { GatewayEvents } from '../services.ts';

const SECONDS = [0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

export class Metrics {
  readonly #registry = new Registry();
  readonly #counter = (name: string, help: string, labelNames: string[] = []) =>
    new Counter({ name: `sluis_${name}_total`, help, labelNames, registers: [this.#registry] });
  readonly #decisions = this.#counter('decisions', 'Committed records.', ['route', 'mode', 'outcome']);
  readonly #calls = this.#counter('calls', 'Proposed tool calls.', ['impact', 'decision']);
  readonly #items = this.#counter('unclean_items', 'New context items that were flagged or not scanned.', ['scan']);
  readonly #findings = this.#counter('answer_findings', 'What was made inert in answers.', ['kind']);
  readonly #tokens = this.#counter('tokens', 'Tokens, as providers report them.', ['direction']);
  readonly #cost = this.#counter('cost_usd', 'Cost of the requests with a known price.');
  readonly #errors = this.#counter('errors', 'Errors of sluis itself, by code.', ['code']);
  readonly #duration = new Histogram({
    name: 'sluis_request_seconds',
    help: "From a request's first byte to its answer's last, the provider's time included.",
    labelNames: ['status'],
    buckets: SECONDS,
    registers: [this.#registry],
  });
  #watchesProcess = false;

  constructor(events: GatewayEvents, inFlight: InFlight) {
    events.on('record', (record) => this.#count(record));
    events.on('problem', ({ code }) => this.#errors.inc({ code }));
    for (const what of ['requests', 'bytes'] as const) {
      new Gauge({
        name: `sluis_in_flight_${what}`,
        help: `The ${what} under way.`,
        registers: [this.#registry],
        collect() {
          this.set(inFlight[what]);
        },
      });
    }
  }

  #count({ route, mode, outcome, calls, items, answer_findings, usage, cost_usd }: DecisionRecord): void {
    this.#decisions.inc({ route, mode, outcome });
    for (const { facts, decision } of calls) this.#calls.inc({ impact: facts.call.impact, decision: decision.kind });
    for (const { scan } of items) if (scan !== 'clean' && scan !== 'skipped') this.#items.inc({ scan });
    for (const { kind } of answer_findings) this.#findings.inc({ kind });
    // A provider could report any number, and a counter throws on one below zero.
    if (usage && usage.input_tokens > 0) this.#tokens.inc({ direction: 'input' }, usage.input_tokens);
    if (usage && usage.output_tokens > 0) this.#tokens.inc({ direction: 'output' }, usage.output_tokens);
    if (cost_usd && cost_usd > 0) this.#cost.inc(cost_usd);
  }

  observe(status: number, milliseconds: number): void {
    this.#duration.observe({ status: `${Math.floor(status / 100)}xx` }, milliseconds / 1000);
  }

  async page(): Promise<HttpResponse> {
    // Watching the event loop and the collector has a price, so it starts with the first scrape.
    if (!this.#watchesProcess) collectDefaultMetrics({ register: this.#registry });
    this.#watchesProcess = true;
    return {
      status: 200,
      headers: { 'content-type': this.#registry.contentType },
      body: await this.#registry.metrics(),
    };
  }
}
