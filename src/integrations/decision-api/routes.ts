import { SluisError } from '../../errors.ts';
import type { HttpRequest, HttpResponse } from '../../exchange/http.ts';
import { parseJson } from '../../text/json.ts';
import { authorize, inspect, resume, scan } from './endpoints.ts';
import { litellmGuardrail } from './litellm.ts';
import type { Asked, Endpoint } from './request.ts';

export const DECISION_PATHS = /^\/sluis\/v1\//;

const ENDPOINTS = new Map<string, Endpoint>([
  ['/sluis/v1/scan', scan],
  ['/sluis/v1/inspect', inspect],
  ['/sluis/v1/authorize', authorize],
  ['/sluis/v1/resume', resume],
  // LiteLLM adds the last two segments to its `api_base`.
  ['/sluis/v1/beta/litellm_basic_guardrail_api', litellmGuardrail],
]);

export function endpointFor({ method, path }: Pick<HttpRequest, 'method' | 'path'>): Endpoint {
  const endpoint = method === 'POST' ? ENDPOINTS.get(path.replace(/\/?(?:\?.*)?$/, '')) : undefined;
  if (endpoint) return endpoint;
  throw new SluisError('NOT_FOUND', `The decision API takes POST at ${[...ENDPOINTS.keys()].join(', ')}.`);
}

export async function answerDecision(
  request: HttpRequest,
  services: Asked['services'],
  admitted: Asked['admitted'],
): Promise<HttpResponse> {
  const body = await endpointFor(request)({
    services,
    admitted,
    body: parseJson(request.body, { what: 'The request body' }),
  });
  return { status: 200, headers: { 'content-type': 'application/json' }, body };
}
