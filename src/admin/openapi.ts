import { z } from 'zod';
import { version } from '../package.ts';
import { API_ROOT, type Route } from './route.ts';
import { errorBody } from './schemas.ts';

function jsonSchema(schema: z.ZodType, io: 'input' | 'output') {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return rest;
}

const json = (schema: object) => ({ 'application/json': { schema } });

function operation({ name, method, path, summary, role, allTenants, page, input, output }: Route) {
  const taken = jsonSchema(input, 'input');
  const inQuery = Object.entries(method === 'POST' ? {} : (taken.properties ?? {}));
  return {
    operationId: name,
    summary,
    tags: [path.split('/')[1]],
    ...(role === 'anyone'
      ? { security: [] }
      : { description: `Takes the role ${role}${allTenants ? ' for all tenants' : ''}.` }),
    parameters: [
      ...(path.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []),
      ...inQuery.map(([name, schema]) => ({ name, in: 'query', required: taken.required?.includes(name), schema })),
    ],
    ...(method === 'POST' && { requestBody: { content: json(taken) } }),
    responses: {
      200: { description: 'Done.', content: page ? { 'text/html': {} } : json(jsonSchema(output, 'output')) },
      default: { description: 'Refused or failed.', content: json({ $ref: '#/components/schemas/Error' }) },
    },
  };
}

export function openApiDocument(routes: readonly Route[], url: string): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = route.path.replace(':id', '{id}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'sluis admin API', version },
    servers: [{ url: url + API_ROOT }],
    security: [{ key: [] }],
    paths,
    components: {
      schemas: { Error: jsonSchema(errorBody, 'output') },
      securitySchemes: {
        key: { type: 'http', scheme: 'bearer', description: 'A viewer, approver or admin key, or the admin token.' },
      },
    },
  };
}
