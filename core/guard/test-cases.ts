/** What a source file says about its tests, read with patterns so that a file with syntax errors reads too. */
export interface TestFacts {
  /** Each with the start of its body, less whitespace. */
  cases: { name: string; body: string }[];
  /** Lines that keep tests from running, with the case that each belongs to (null: a suite or the file). */
  marks: { text: string; owner: string | null; isOnly: boolean }[];
}

interface Language {
  files: RegExp;
  /** Matches strings, which stay, and in its first group comments, which go. */
  comments: RegExp;
  testCase: RegExp;
  /** Marks that stand on or above a case's first line, and marks that stand in its body. */
  before: RegExp;
  inside: RegExp;
}

const C_COMMENTS = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|(\/\/.*|\/\*[\s\S]*?\*\/)/g;
/** A regular expression may hold a lone quote, which starts no string. */
const JS_REGEX = /(?<=[(,=:[]\s{0,20})\/(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/[\\\n])+\//;
const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    comments: new RegExp(`${JS_REGEX.source}|${C_COMMENTS.source}`, 'g'),
    testCase:
      /(?<![\w.$])(?:[xf]?it|x?test|specify|t\.test|Deno\.test)(?:\.(?!describe|step)\w+)*(?:(?<=\.(?:each|for|\w+If))[(`][\s\S]{0,20000}?[)`])?\(\s*(?<quote>["'`])(?<name>(?:\\.|(?!\k<quote>).)*)\k<quote>/g,
    before:
      /(?<![\w.$])(?:(?:it|test|describe|suite|context|specify)(?:\.\w+)*(?:\.|\[["'])(?:skip|only|todo|skipIf|runIf|fails|failing|fixme)\b|(?:x(?:it|test|describe|context)|f(?:it|describe))\(\s*["'`])/g,
    inside:
      /\b(?:t|ctx|context|this)\.(?:skip|todo)\(|["'`],\s*\{[^{}]*\b(?:skip|only|todo)\s*:(?!\s*false)/g,
  },
  {
    files: /\.py$/,
    comments: /("""[\s\S]*?"""|'''[\s\S]*?'''|#.*)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g,
    testCase: /\bdef (?<name>test\w*)/g,
    before: /@(?:\w+\.)*(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b/g,
    inside:
      /\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\(|\braise (?:\w+\.)?SkipTest|(?<!@[\w.]*)\bmark\.(?:skip|xfail)|__test__ *= *False/g,
  },
  {
    files: /\.go$/,
    comments: /"(?:\\.|[^"\\\n])*"|`[^`]*`|(\/\/(?!go:build).*|\/\*[\s\S]*?\*\/)/g,
    testCase: /\bfunc (?:\([^)]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)\(/g,
    before: /(?!)/g,
    inside: /\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(|^\/\/go:build /gm,
  },
  {
    files: /\.rs$/,
    comments: /"(?:\\.|[^"\\])*"|(\/\/.*|\/\*[\s\S]*?\*\/)/g,
    testCase: /#\[(?:\w+::)?(?:rs)?test\b[^\]]*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub )?(?:async )?fn (?<name>\w+)/g,
    before: /#\[(?:cfg_attr\([^\]]*)?ignore\b/g,
    inside: /(?!)/g,
  },
  {
    files: /\.(java|kt)$/,
    comments: C_COMMENTS,
    testCase: /@(?:Parameterized)?Test\b[^{]{0,400}?(?:void|fun) (?<name>\w+|`[^`]+`)/g,
    before: /@(?:Disabled|Ignore)\b/g,
    inside: /(?!)/g,
  },
];

export function readTestFacts(path: string, source: string): TestFacts {
  const language = LANGUAGES.find(({ files }) => files.test(path));
  if (!language) return { cases: [], marks: [] };
  const text = source.replace(language.comments, (match, comment) => (comment ? ' ' : match));
  const strings = [...text.matchAll(language.comments)];
  // A test of a test tool has tests in its strings.
  const findInCode = (pattern: RegExp) =>
    [...text.matchAll(pattern)].filter(
      ({ index }) => !strings.some((s) => s.index < index && index < s.index + s[0].length - 1),
    );
  const cases = findInCode(language.testCase).map((match, index, all) => {
    const end = match.index + match[0].length;
    const body = text
      .slice(end, all[index + 1]?.index)
      .replace(/\s+/g, '')
      .slice(0, 400);
    return { name: match.groups?.name?.replaceAll('\\', '') ?? '', body, start: match.index, end };
  });
  const toMark = (match: RegExpExecArray, owner: string | undefined) => ({
    text: match[0].replace(/^["'`],\s*|[("'`\s]+$/g, '').replace(/\s+/g, ' '),
    owner: owner ?? null,
    isOnly: /\bonly\b|^f(it|describe)/.test(match[0]),
  });
  const marks = [
    ...findInCode(language.before).map((match) => {
      const next = cases.find(({ end }) => end > match.index);
      // `test.skip()` with no title is called from within a case.
      const isCall =
        /^test\.\w+\((?!\s*["'`])/.test(text.slice(match.index, match.index + 40)) &&
        next?.start !== match.index;
      return toMark(match, (isCall ? cases.findLast(({ start }) => start < match.index) : next)?.name);
    }),
    ...findInCode(language.inside).map((match) => {
      const isUnindented = !/^\s/.test(text.slice(text.lastIndexOf('\n', match.index) + 1, match.index + 1));
      const owner = cases.findLast(({ start }) => start < match.index);
      return toMark(match, isUnindented && path.endsWith('.py') ? undefined : owner?.name);
    }),
  ];
  return { cases, marks };
}
