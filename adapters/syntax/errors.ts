import { createRequire } from 'node:module';
import type { Node } from '@vscode/tree-sitter-wasm';
import type { ParseError } from 'jsonc-parser';
import { lineAt, oneLine, truncate } from '../../core/base/text.ts';
import { withTree } from './parse.ts';

export interface SyntaxProblem {
  /** From 1. */
  line: number;
  message: string;
}

const MAX_CHARACTERS = 500_000;
const MAX_PROBLEMS = 50;
const JSON_NAMES =
  /\.(json|ipynb|webmanifest|geojson|topojson|jsonld|har|avsc|arb|gltf|sarif|importmap|tfstate|mcmeta|(js|css)\.map)$|(^|\/)(\.(watchmanconfig|all-contributorsrc|arcconfig|nycrc|c8rc|firebaserc)|(composer|Pipfile|flake|deno)\.lock)$/i;
const JSON_WITH_COMMENTS =
  /\.(jsonc|code-workspace|code-snippets|sublime-\w+)$|(^|\/)(\.(babelrc|swcrc|jshintrc|jscsrc|bowerrc|hintrc)|([tj]sconfig[^/]*|\.eslintrc|\.babelrc|\.?devcontainer|deno|turbo|tslint|typedoc|appsettings[^/]*|\.vscode\/[^/]+)\.json)$/;
const JSON_LINES = /\.(jsonl|ndjson)$/i;
const YAML_NAMES =
  /\.(ya?ml|cff)(\.dist)?$|(^|\/)\.(clang-format|clang-tidy|clangd|yamllint|gemrc|condarc)$/i;
/** These may hold JSON or YAML. */
const EITHER =
  /(^|\/)\.(prettier|eslint|stylelint|release|lintstaged|commitlint|postcss|markdownlint|remark)rc$/;
const FRONT_MATTER = /^---\r?\n([\s\S]*?\n)---\r?$/my;

/** Empty for a file that parses, and also for an unknown language or a very large file. */
export async function findSyntaxErrors(path: string, text: string): Promise<SyntaxProblem[]> {
  if (text.length > MAX_CHARACTERS) return [];
  if (JSON_WITH_COMMENTS.test(path) || (EITHER.test(path) && /^\s*(\{|\/[/*])/.test(text)))
    return findJsonErrors(text, true);
  if (JSON_NAMES.test(path)) return findJsonErrors(text, false);
  if (JSON_LINES.test(path)) return findJsonLinesErrors(text);
  if (YAML_NAMES.test(path) || EITHER.test(path)) return findYamlErrors(text);
  if (/\.(md|mdx|mdc|markdown)$/i.test(path))
    return findYamlErrors(`\n${new RegExp(FRONT_MATTER).exec(text)?.[1] ?? ''}`);
  return (await withTree(path, text, findTreeErrors)) ?? [];
}

function findTreeErrors(root: Node): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  const pending = [root];
  for (let node = pending.pop(); node && problems.length < MAX_PROBLEMS; node = pending.pop()) {
    if (!node.hasError) continue;
    const line = node.startPosition.row + 1;
    const faulty = node.children.filter((child): child is Node => child?.hasError === true);
    if (faulty.length > 0) pending.push(...faulty.slice(0, MAX_PROBLEMS).reverse());
    else if (node.isMissing) problems.push({ line, message: `missing ${node.type}` });
    else
      problems.push({ line, message: `cannot parse \`${truncate(oneLine(node.text.slice(0, 200)), 60)}\`` });
  }
  return problems;
}

async function findJsonErrors(text: string, isLenient: boolean): Promise<SyntaxProblem[]> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: ParseError[] = [];
  try {
    parse(text, errors, { disallowComments: !isLenient, allowTrailingComma: isLenient });
  } catch (error) {
    // Nested deeper than the stack allows.
    if (!(error instanceof RangeError)) throw error;
  }
  return errors.slice(0, MAX_PROBLEMS).map(({ error, offset }) => ({
    line: lineAt(text, offset),
    message: printParseErrorCode(error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase(),
  }));
}

async function findJsonLinesErrors(text: string): Promise<SyntaxProblem[]> {
  const byLine = await Promise.all(
    text.split('\n').map((line) => (line.trim() ? findJsonErrors(line, false) : [])),
  );
  return byLine
    .flatMap(([first], index) => (first ? { ...first, line: index + 1 } : []))
    .slice(0, MAX_PROBLEMS);
}

function findYamlErrors(text: string): SyntaxProblem[] {
  // A Helm or Jinja template is not YAML until it is rendered.
  if (/(?<!\$)\{\{|\{%/.test(text)) return [];
  const { parseAllDocuments }: typeof import('yaml') = createRequire(import.meta.url)('yaml');
  return parseAllDocuments(text, { prettyErrors: false, logLevel: 'silent' })
    .flatMap(({ errors }) => errors)
    .slice(0, MAX_PROBLEMS)
    .map(({ message, pos }) => ({ line: lineAt(text, pos[0]), message }));
}
