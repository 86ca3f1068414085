// What Chat Completions and Responses have in common.
import type { SluisError } from '../../errors.ts';
import type { Protocol } from '../types.ts';
import type { Fields } from './fields.ts';
import { located, type RequestReader, type Speaker } from './reader.ts';

function errorType(status: number): string {
  if (status === 401) return 'authentication_error';
  if (status === 403) return 'permission_error';
  if (status === 429) return 'rate_limit_error';
  return status < 500 ? 'invalid_request_error' : 'server_error';
}

export const openAiError = ({ message, status, code, details }: SluisError) => ({
  message,
  type: errorType(status),
  param: null,
  code: code.toLowerCase(),
  sluis: details,
});

export const OPENAI: Pick<Protocol, 'origin' | 'errorBody' | 'credential'> = {
  origin: 'https://api.openai.com',
  errorBody: (error) => JSON.stringify({ error: openAiError(error) }),
  credential: (key) => ({ authorization: `Bearer ${key}` }),
};

export const secondsNow = (): number => Math.floor(Date.now() / 1000);

export const endUser = (body: Fields): string | undefined => body.string('safety_identifier') ?? body.string('user');

export function forcesTool(body: Fields): boolean {
  const choice = body.ifObject('tool_choice');
  if (!choice) return body.get('tool_choice') === 'required' || body.get('tool_choice') === 'any';
  if (choice.get('type') !== 'allowed_tools') return true;
  return (choice.object('allowed_tools') ?? choice).get('mode') === 'required';
}

export const isJsonFormat = (format: Fields | undefined): boolean =>
  format?.string('type')?.startsWith('json') ?? false;

export function readFile(reader: RequestReader, speaker: Speaker, file: Fields): void {
  reader.stored(file.string('file_id'));
  const name = file.string('filename');
  const [data, url] = [file.string('file_data'), file.string('file_url')];
  if (data) reader.attachment(speaker, { name, ...located(data) });
  if (url) reader.attachment(speaker, { name, url });
}

export function readAudio(reader: RequestReader, speaker: Speaker, audio: Fields): void {
  reader.attachment(speaker, {
    mediaType: `audio/${audio.string('format') ?? 'wav'}`,
    ...located(audio.string('data')),
  });
}

export function readUsage(usage: Fields | undefined, input: string, output: string) {
  if (!usage) return undefined;
  return {
    input_tokens: usage.number(input) ?? 0,
    output_tokens: usage.number(output) ?? 0,
    cache_read_tokens: usage.object(`${input}_details`)?.number('cached_tokens'),
  };
}
