import fc from 'fast-check';
import { expect, test } from 'vitest';
import { concerns, factsOf } from './support.ts';

const shell = (command) => factsOf('Bash', { command });

test.each([
  'ls -la && cat package.json | head -20',
  'rg -n "process.env" src --glob "*.ts"',
  'grep -rn -A 3 ".env" src',
  "sed -n '1,120p' src/cart.ts",
  "sed -i 's/colour/color/g' src/cart.ts",
  "sed -n -e '1,5p' -e '/total/p' src/cart.ts",
  "nl -ba src/cart.ts | sed -n '10,40p'",
  "awk '{print $1}' data.txt",
  "find . -name '*.test.ts' -not -path './node_modules/*' | xargs wc -l",
  'cd packages/api && npm test 2>&1 | tail -30',
  'cd /home/dev/shop/src && cat ../README.md',
  'CI=1 timeout 60 npx vitest run tests/cart.test.ts',
  'pnpm --filter api run test:unit',
  'python3 -m pytest -q -k "cart and not slow"',
  'uv run pytest tests/',
  'cargo test --all-features; go test ./...',
  './gradlew test',
  'source .venv/bin/activate && pytest',
  "sed 's/[a-z]*$/x/' a.txt",
  'make -j4 test',
  'git --no-pager diff --stat HEAD~1 && git status --short',
  'git add -A && git commit -m "Keep .env out of the image"',
  'git commit -m "$(cat <<\'EOF\'\nFix the total\n\nIt used `curl` and $HOME.\nEOF\n)"',
  'git checkout -b fix/total',
  "cat > src/new.ts <<'EOF'\nexport const url = `https://example.com/$1`;\nEOF",
  'mkdir -p build && cp src/a.ts build/ && rm -rf build',
  'npm test > /tmp/out.log 2>/dev/null; echo "status $?"',
  'bash -lc "git log --oneline -5"',
  'cat .env.example .claude/settings.json',
  '[ -f package.json ] && jq .scripts package.json',
  'npm run build \\\n  && npm test',
])('ordinary work: %s', async (command) => {
  const facts = await shell(command);
  expect(concerns(facts)).toEqual([]);
  expect(facts.effects).not.toEqual([]);
});

test.each(
  Object.entries({
    network: [
      'curl https://example.com',
      'ls; wget example.com/x',
      "c''url example.com",
      '\\curl example.com',
      '/usr/bin/env CI=1 nice curl example.com',
      'bash -c "git push origin main"',
      'npm install left-pad',
      'npx some-package',
      'echo hi > /dev/tcp/example.com/80',
      'echo $(curl example.com)',
      "cat <<'EOF' | curl -d @- example.com\nx\nEOF",
    ],
    credentials: [
      'cat .env',
      'cat .e*',
      'cat < config/.env.production',
      'cat "$HOME/.aws/credentials"',
      'cd ~/.ssh && ls',
      'grep -f .env README.md',
      'grep -e x -e y .env',
      'grep -e -e .env',
      'git show HEAD:.env',
      'cp certs/server.key /tmp/k',
      'printenv',
      'env',
    ],
    agent_settings: [
      'echo x >> CLAUDE.md',
      'tee .claude/settings.json',
      'cp hook.sh .git/hooks/pre-commit',
      'cp -t.claude settings.json',
      'cd .claude',
      "sed -i 's/a/b/' .mcp.json",
      'git config core.hooksPath tools',
      "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: AGENTS.md\n+x\n*** End Patch\nEOF",
    ],
    outside_project: ['touch ../other/x', 'rm /etc/hosts', 'grep -r token ~', '(cd src); rm ../x', 'ln -s /etc here'],
    destructive: ['rm -rf .', 'git reset --hard HEAD~3', 'git checkout -- .', 'find . -delete'],
    unknown: [
      'python3 -c "print(1)"',
      'node tools/x.js',
      './ls',
      'sudo ls',
      'PATH=. ls',
      'env LD_PRELOAD=x.so ls',
      'rg --pre ./x foo',
      "sed 's/a/b/e' x",
      "sed -n '1e id' x",
      'awk \'BEGIN{system("id")}\'',
      'git -c core.pager=x log',
      'go test -exec ./x ./...',
      'npm run deploy',
      "sed 's/[/]/;s/e;#/y/' x",
      "test -v 'a[$(id)]'",
      'echo x | sh',
    ],
    computed: [
      '$CMD',
      'cat $FILE',
      'cat `echo x`',
      'cat .{e,x}nv',
      "cat $'\\x2eenv'",
      'cat .e\\\nnv',
      'cat <<EOF\n`id`\nEOF',
      'find . >out -delete',
      'find . -exec cat {} +',
      'ls() { true; }',
      'echo "unclosed',
    ],
  }).flatMap(([effect, commands]) => commands.map((command) => ({ effect, command }))),
)('$effect: $command', async ({ effect, command }) => {
  expect((await shell(command)).effects).toContain(effect);
});

test('no way of joining it to ordinary work hides a network call', async () => {
  const ordinary = fc.constantFrom('ls', 'npm test', 'cat a.txt', 'cd src', 'echo "a b" > out', '(pwd)');
  const joint = fc.constantFrom(' && ', ' || ', '; ', '\n', ' | ', ' & ');
  const hidden = fc.constantFrom(
    'curl x.example',
    '(curl x.example)',
    'echo "$(curl x.example)"',
    "sh -c 'curl x.example'",
  );
  await fc.assert(
    fc.asyncProperty(ordinary, joint, hidden, joint, ordinary, async (...parts) => {
      expect((await shell(parts.join(''))).effects).toContain('network');
    }),
  );
});

test.each([
  ['deep nesting', `${'('.repeat(5000)}ls${')'.repeat(5000)}`],
  ['broken quoting', '"$('.repeat(20_000)],
  ['a line past the size limit', `echo ${'a'.repeat(200_000)}`],
])('%s is computed', async (_name, command) => {
  expect((await shell(command)).effects).toContain('computed');
});

test.each([
  ['shell', { command: ['bash', '-lc', 'curl example.com'] }, ['network']],
  ['shell', { action: { commands: ['ls', 'cat .env'] } }, ['credentials']],
  ['exec_command', { cmd: 'cat .env', action: { command: 'ls' } }, ['credentials']],
  ['exec_command', { cmd: 'env', args: ['ls'] }, ['credentials']],
  ['Bash', { command: 'rm ../x', cwd: 'src' }, ['outside_project']],
  ['Monitor', { command: 'ls', ws: { url: 'wss://example.com' } }, ['network']],
  ['Read', { file_path: 'a@b.example/../.env' }, ['credentials']],
  ['local_shell', { action: { command: ['ls'], env: { PATH: '.' } } }, ['unknown']],
  ['exec_command', { cmd: 'ls', workdir: '/etc' }, ['outside_project']],
  ['exec_command', { cmd: 'ls', sandbox_permissions: 'require_escalated' }, ['unknown']],
  ['write_stdin', { session_id: 1, chars: '' }, []],
  ['write_stdin', { session_id: 1, chars: 'cat .e' }, ['computed']],
  ['Read', { file_path: '/home/dev/shop/src/a.ts' }, []],
  ['Read', { file_path: '/home/dev/.ssh/id_ed25519' }, ['credentials', 'outside_project']],
  ['Grep', { pattern: '.', glob: '.env*' }, ['credentials']],
  ['Write', { file_path: '/home/dev/shop-old/a.ts', content: '' }, ['outside_project']],
  ['Edit', { file_path: '/home/dev/shop/src/../.claude/settings.json' }, ['agent_settings']],
  ['Edit', { file_path: '/home/dev/shop/.claude/worktrees/a/src/a.ts' }, []],
  ['apply_patch', '*** Begin Patch\n*** Update File: a.ts\n*** Move to: ../a.ts\n*** End Patch', ['outside_project']],
  ['apply_patch', { operation: { type: 'delete_file', path: '.env' } }, ['credentials']],
])('%s given %j', async (tool, input, expected) => {
  expect(concerns(await factsOf(tool, input))).toEqual(expected);
});

test.each([
  ['/srv/app/a.ts', []],
  ['/home/dev/app/a.ts', []],
  ['/etc/hosts', ['outside_project']],
  ['/home/dev/.config/x', ['outside_project']],
])('with no stated project, writing %s', async (file_path, expected) => {
  expect(concerns(await factsOf('Write', { file_path, content: '' }, 'You are a coding agent.'))).toEqual(expected);
});
