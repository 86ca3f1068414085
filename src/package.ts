import { readFileSync } from 'node:fs';

/** A file or folder that ships in the package, such as `policies/default.yaml`. */
export const packageFile = (path: string): URL => new URL(`../${path}`, import.meta.url);

export const version: string = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
