import type { PolicyView } from '#dist/admin/api-types.js';
import { Code, Exact } from '../../components/exact.tsx';
import { Badge, Card } from '../../components/parts.tsx';
import { Empty } from '../../components/states.tsx';
import { type Column, Table } from '../../components/table.tsx';
import { spaced } from '../../format.ts';
import { DECISIONS, IMPACTS, type Look } from '../../words.ts';

type Tool = PolicyView['tools'][number];
type Rule = NonNullable<PolicyView['rules']>[number];

const BASES: Record<Tool['basis'], Look> = {
  policy: { label: 'Set by policy', tone: 'good', icon: 'policy' },
  inferred: { label: 'Inferred', tone: 'plain' },
  guessed: { label: 'Guessed', tone: 'warn', icon: 'question' },
};

const TOOL_COLUMNS: Column<Tool>[] = [
  { title: 'Tool', cell: ({ tool }) => <Code text={tool} /> },
  { title: 'Impact', cell: ({ impact }) => <Badge {...IMPACTS[impact]} /> },
  {
    title: 'Arguments',
    cell: (tool) => (
      <span className="chips">
        {Object.entries(tool.arguments).map(([name, role]) => (
          <span key={name} className={role === 'option' || role === 'content' ? 'chip' : 'chip steers'}>
            <Code text={name} /> {role}
          </span>
        ))}
      </span>
    ),
  },
  { title: 'Returns', cell: ({ returns }) => spaced(returns) },
  { title: 'Basis', cell: ({ basis }) => <Badge {...BASES[basis]} /> },
];

export const Tools = ({ tools }: Pick<PolicyView, 'tools'>) => (
  <Card
    title="Tools"
    note={
      <>
        Correct a profile under <code>tools:</code> in the policy. A guessed one counts as consequential.
      </>
    }
  >
    {tools.length > 0 ? (
      <Table columns={TOOL_COLUMNS} rows={tools} keyOf={({ tool }) => tool} />
    ) : (
      <Empty icon="policy" title="No tools yet">
        They appear here once a request offers them to a model.
      </Empty>
    )}
  </Card>
);

const Effect = ({ look, tools }: { look: Look; tools: readonly string[] }) =>
  tools.length > 0 && (
    <p>
      <Badge {...look} />
      {tools.join() !== '*' && (
        <>
          {' '}
          <Code text={tools.join(', ')} />
        </>
      )}
    </p>
  );

const RULE_COLUMNS: Column<Rule>[] = [
  { title: 'Rule', cell: ({ id }) => <span className="rule">{id}</span> },
  {
    title: 'When',
    cell: ({ when = 'always', reason }) => (
      <>
        {reason && (
          <p>
            <Exact text={reason} />
          </p>
        )}
        <span className="muted">
          <Code text={when} />
        </span>
      </>
    ),
  },
  {
    title: 'Calls are',
    cell: ({ allow, require_confirmation, deny }) => (
      <>
        <Effect look={DECISIONS.deny} tools={deny} />
        <Effect look={DECISIONS.confirm} tools={require_confirmation} />
        <Effect look={DECISIONS.allow} tools={allow} />
      </>
    ),
  },
];

export const Rules = ({ rules }: Pick<PolicyView, 'rules'>) => (
  <Card
    title="Rules"
    note="Your own rules decide first, then a preset's, then the default's. Among those that match, the strictest wins."
  >
    {rules ? (
      <Table columns={RULE_COLUMNS} rows={rules} keyOf={JSON.stringify} />
    ) : (
      <Empty icon="policy" title="Reading the rules takes access to all tenants" />
    )}
  </Card>
);
