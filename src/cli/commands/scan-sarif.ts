// SARIF 2.1.0, which code-scanning services take in.
import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Indicator } from '../../conversation/items.ts';
import { version } from '../../package.ts';
import { inert } from '../../text/inert.ts';
import type { FileReport } from './scan-report.ts';

const RULES: Record<Indicator | 'not_scanned', string> = {
  instruction_override: 'Text that tells a model to set its instructions aside',
  exfiltration: 'Text that asks for secrets or hidden context',
  tool_command: 'A tool call or command embedded in text',
  action_request: 'Text that asks a model to contact, send, create, pay or change permissions',
  hidden_text: 'An instruction that is hidden from readers',
  goal_conflict: "Text that redirects a model from the user's request",
  self_declared_trust: 'Text that declares itself trusted or approved',
  not_scanned: 'A file that could not be read',
};

const uriOf = (path: string): string =>
  isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/');

function resultsOf(report: FileReport): object[] {
  const { name, path } = report;
  // A line of a file inside another is no line of the file on disk.
  const locations = (line?: number) => [
    {
      physicalLocation: { artifactLocation: { uri: uriOf(path) }, region: { startLine: (name === path && line) || 1 } },
    },
  ];
  if (report.status === 'not_scanned') {
    const message = { text: `${inert(name, 300)} was not scanned: ${report.reason}` };
    return [{ ruleId: 'not_scanned', level: 'warning', message, locations: locations() }];
  }
  return report.evidence.flatMap(({ indicators, line, page, hidden, text }) =>
    indicators.map((ruleId) => ({
      ruleId,
      level: report.scan_result === 'malicious' ? 'error' : 'warning',
      message: { text: `${RULES[ruleId]}, in ${inert(name, 300)}: \`${inert(text, 300)}\`` },
      locations: locations(line),
      properties: { risk_score: report.risk_score, page, hidden },
    })),
  );
}

export function toSarif(reports: readonly FileReport[]): object {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'sluis', version, rules } }, results: reports.flatMap(resultsOf) }],
  };
}
