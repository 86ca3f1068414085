// Reads a shell command line. Whatever is not plainly understood is `computed`.
import { createRequire } from 'node:module';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { spellsWayToSluis } from './own.ts';
import { resolvePath, touchPatch, touchPath } from './paths.ts';
import { runProgram, setVariable } from './programs.ts';
import { literalOf } from './shell-words.ts';
import type { Place } from './types.ts';

const MAX_LENGTH = 128 * 1024;
const MAX_DEPTH = 100;
const MAX_FOLDERS = 16;
/** The grammar takes quadratic time to give up on some broken input. It reports progress every 100 steps. */
const MAX_PROGRESS_REPORTS = 400;
/** One step can also read the rest of the line, so what the grammar reads is counted too. */
const PIECE = 256;
const MAX_PASSES = 50;
/** Nodes that only order or group commands. */
const STRUCTURE =
  /^(?:program|list|pipeline|subshell|compound_statement|redirected_statement|negated_command|if_statement|el(?:if|se)_clause|comment)$/;
/** Characters that the grammar and a shell split differently, and a line break inside a word. */
const MISREAD = /[^\P{Cc}\t\n]|[^\s\\]\\\n\S|(?:^|\s)\\[ \t]/u;

await Parser.init();
const parser = new Parser();
parser.setLanguage(
  await Language.load(createRequire(import.meta.url).resolve('@vscode/tree-sitter-wasm/wasm/tree-sitter-bash.wasm')),
);

/** The here-document that a command reads, if that is its only redirection. */
function documentAfter({ nextNamedSibling: redirect }: Node): string {
  const isOnly = redirect?.type === 'heredoc_redirect' && redirect.namedChildCount === 3 && !redirect.nextNamedSibling;
  return isOnly ? (redirect.namedChild(1)?.text ?? '') : '';
}

class ShellReader {
  readonly #place: Place;
  /** Every folder that the line may have entered so far. */
  readonly #entered: Set<string>;

  constructor(place: Place) {
    this.#place = place;
    this.#entered = new Set(place.folders);
  }

  read(line: string, folders: readonly string[], depth: number): void {
    let reports = 0;
    let reads = 0;
    const mostReads = MAX_PASSES * (line.length / PIECE + 10);
    const progressCallback = () => ++reports > MAX_PROGRESS_REPORTS || reads > mostReads;
    const pieceAt = (at: number) => {
      reads++;
      return line.slice(at, at + PIECE);
    };
    const tree = line.length > MAX_LENGTH ? null : parser.parse(pieceAt, null, { progressCallback });
    try {
      if (!tree || tree.rootNode.hasError || MISREAD.test(line)) this.#computed();
      if (tree) this.#visit(tree.rootNode, folders, depth);
    } finally {
      tree?.delete();
      parser.reset();
    }
  }

  #computed(): void {
    this.#place.findings.effects.add('computed');
  }

  /** Returns the folders that may be current if the node succeeds. */
  #visit(node: Node, folders: readonly string[], depth: number): readonly string[] {
    const place = { ...this.#place, folders };
    if (depth > MAX_DEPTH || this.#entered.size > MAX_FOLDERS) {
      this.#computed();
      return folders;
    }
    if (node.type === 'command') return this.#command(node, place, depth);
    const [left, operator, right] = node.type === 'list' ? node.children : [];
    if (left && right && operator?.type === '&&') {
      return this.#visit(right, this.#visit(left, folders, depth + 1), depth + 1);
    }
    if (node.type === 'file_redirect') this.#redirect(node, place);
    else if (node.type === 'heredoc_redirect') this.#hereDocument(node, depth);
    else if (node.type === 'variable_assignment') this.#assignment(node, place);
    else if (node.type === 'test_command') this.#test(node, place);
    else {
      if (!STRUCTURE.test(node.type)) this.#computed();
      for (const [at, child] of node.namedChildren.entries()) {
        this.#visit(child, at === 0 ? folders : [...this.#entered], depth + 1);
      }
    }
    return [...this.#entered];
  }

  #command(node: Node, place: Place, depth: number): readonly string[] {
    const words: string[] = [];
    for (const child of node.namedChildren) {
      const word = literalOf(child);
      // What is not literal may still hold a command worth naming, such as one in `$(…)`.
      if (word === undefined) this.#visit(child, place.folders, depth + 1);
      else words.push(word);
    }
    const [program, argument] = words;
    if (program === 'cd') return this.#enter(words, place);
    if (program === 'apply_patch') touchPatch(argument ?? documentAfter(node), place);
    else runProgram(words, place, (line) => this.read(line, place.folders, depth + 10));
    return place.folders;
  }

  /** An agent's shell stays in a folder for later calls, so entering one counts as much as editing in it. */
  #enter([, folder = '~', ...rest]: readonly string[], place: Place): readonly string[] {
    if (folder.startsWith('-') || rest.length > 0) this.#computed();
    touchPath(folder, 'edit', place);
    const folders = place.folders.map((current) => resolvePath(current, folder));
    for (const entered of folders) this.#entered.add(entered);
    return folders;
  }

  #redirect(node: Node, place: Place): void {
    // The grammar takes arguments after a redirection for more of its targets.
    const [target, ...more] = node.childrenForFieldName('destination').map(literalOf);
    if (target === undefined || more.length > 0) this.#computed();
    else if (!/^\d*[<>]&\s*\d$/.test(node.text) && target !== '/dev/null') {
      touchPath(target, /^\d*<(?!>)/.test(node.text) ? 'read' : 'edit', place);
    }
  }

  #hereDocument(node: Node, depth: number): void {
    const part = (type: string) => node.namedChildren.find((child) => child.type === type)?.text ?? '';
    const [start, body] = [part('heredoc_start'), part('heredoc_body')];
    const expands = !/^['"]/.test(start) && /[`$\\]/.test(body);
    // The grammar also ends a document at an indented delimiter, where a shell reads on.
    const endsCleanly = node.text.endsWith(`\n${start.replace(/['"]/g, '')}`);
    if (expands || !endsCleanly) this.#computed();
    for (const child of node.namedChildren) {
      if (!child.type.startsWith('heredoc_')) this.#visit(child, [...this.#entered], depth + 1);
    }
  }

  #assignment(node: Node, place: Place): void {
    const value = node.childForFieldName('value');
    setVariable(node.childForFieldName('name')?.text ?? '', place);
    if (value && literalOf(value) === undefined) this.#computed();
  }

  #test(node: Node, place: Place): void {
    const path = /^\[\[? (?:! )?-[defrsx] ([\w./-]+) \]\]?$/.exec(node.text)?.[1];
    if (path === undefined) this.#computed();
    else touchPath(path, 'read', place);
  }
}

export function readShell(line: string, place: Place): void {
  const { findings } = place;
  new ShellReader(place).read(line, place.folders, 0);
  // A document or pipe can feed code to an interpreter, and a computed command can be anything.
  const feedsCode = findings.effects.has('unknown') && /<<|\|/.test(line);
  if ((feedsCode || findings.effects.has('computed')) && spellsWayToSluis(line)) findings.reachesSluis = true;
}

/** A command that is given as its words, and so passes through no shell. */
export function readWords(words: readonly string[], place: Place): void {
  if (words[0] === 'apply_patch') touchPatch(words[1] ?? '', place);
  else runProgram(words, place, (line) => readShell(line, place));
}
