// A decision and the origins behind it, as the trace and the playground both show them.
import type { Decision, Origin } from '#dist/admin/api-types.js';
import { ORIGINS } from '../words.ts';
import { Code, Exact } from './exact.tsx';
import { Badge } from './parts.tsx';

export const Reasons = ({ decision }: { decision: Decision }) => (
  <ul className="reasons">
    {decision.reasons.map(({ code, message, rule_id }) => (
      <li key={`${code} ${rule_id} ${message}`}>
        <span>{message}</span>{' '}
        <span className="rule" title={rule_id ? `Rule, with the code ${code}` : 'Built-in check'}>
          {rule_id ?? code}
        </span>
      </li>
    ))}
  </ul>
);

export const OriginList = ({ origins }: { origins: readonly Origin[] }) => (
  <ul className="origins">
    {origins.map(({ argument, role, value, origin }) => (
      <li key={`${argument} ${value}`}>
        <span>
          <span className="muted">
            <Code text={argument} />
          </span>{' '}
          <code>
            <Exact text={value.replace(/hash:([\da-f]{8})[\da-f]{24}/, 'hash:$1')} strict={role === 'destination'} />
          </code>
        </span>
        <Badge {...ORIGINS[origin]} />
      </li>
    ))}
  </ul>
);
