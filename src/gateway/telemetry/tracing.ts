// One span for each request to a model, in OpenTelemetry's GenAI conventions. It holds no content.
import { defaultTextMapGetter, ROOT_CONTEXT, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { DecisionRecord } from '../../audit/types.ts';
import type { HttpHeaders } from '../../exchange/http.ts';
import { version } from '../../package.ts';

export type RequestSpan = { record(record: DecisionRecord): void; end(status: number): void };

/** Set up by the standard `OTEL_*` variables. */
export class Tracing {
  readonly #provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'sluis', 'service.version': version }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  readonly #tracer = this.#provider.getTracer('sluis', version);
  readonly #propagator = new W3CTraceContextPropagator();

  start(protocol: string, headers: HttpHeaders): RequestSpan {
    const operation = protocol === 'gemini' ? 'generate_content' : 'chat';
    const parent = this.#propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
    const span = this.#tracer.startSpan(
      operation,
      { kind: SpanKind.CLIENT, attributes: { 'gen_ai.operation.name': operation } },
      parent,
    );
    let [input, output] = [0, 0];
    return {
      record({
        id,
        provider,
        model_requested,
        model_used,
        conversation,
        usage,
        outcome,
        policy_version,
        risk_score,
        calls,
        error,
      }) {
        input += usage?.input_tokens ?? 0;
        output += usage?.output_tokens ?? 0;
        span.updateName(`${operation} ${model_requested}`).setAttributes({
          'gen_ai.provider.name': provider === 'gemini' ? 'gcp.gemini' : (provider ?? undefined),
          'gen_ai.request.model': model_requested,
          'gen_ai.response.model': model_used ?? undefined,
          'gen_ai.conversation.id': conversation,
          'gen_ai.usage.input_tokens': input,
          'gen_ai.usage.output_tokens': output,
          'sluis.record.id': id,
          'sluis.outcome': outcome,
          'sluis.policy.version': policy_version,
          'sluis.risk_score': risk_score,
          'error.type': error,
        });
        for (const { tool, decision, released } of calls) {
          span.addEvent('sluis.call', {
            'gen_ai.tool.name': tool,
            'sluis.decision': decision.kind,
            'sluis.reason': decision.reasons[0].code,
            'sluis.released': released,
          });
        }
      },
      end(status) {
        span.setAttribute('http.response.status_code', status);
        if (status >= 400) span.setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      },
    };
  }

  close(): Promise<void> {
    return this.#provider.shutdown();
  }
}
