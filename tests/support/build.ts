import { execFileSync } from 'node:child_process';

// The command line and the workers run from dist, so it has to match the source.
export default function build() {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
}
