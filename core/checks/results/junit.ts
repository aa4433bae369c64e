import { createRequire } from 'node:module';
import type { X2jOptions } from 'fast-xml-parser';
import * as z from 'zod';
import type { TestResult } from './report.ts';

/** An element with neither attributes nor children is parsed as its text. */
const element = <T extends z.ZodType>(schema: T) =>
  z
    .array(z.preprocess((value) => (typeof value === 'string' ? { '#text': value } : value), schema))
    .default([]);

const text = z.string().default('');
const faults = element(z.object({ '@message': text, '@type': text, '#text': text }));
const caseSchema = z.object({
  '@name': text,
  '@classname': text,
  '@file': text,
  failure: faults,
  error: faults,
  skipped: faults,
});

interface Suite {
  '@name': string;
  '@file': string;
  testsuites: Suite[];
  testsuite: Suite[];
  testcase: z.infer<typeof caseSchema>[];
  error: z.infer<typeof faults>;
}
const suiteSchema: z.ZodType<Suite> = z.lazy(() =>
  z.object({
    '@name': text,
    '@file': text,
    testsuites: element(suiteSchema),
    testsuite: element(suiteSchema),
    testcase: element(caseSchema),
    error: faults,
  }),
);

const XML_OPTIONS: X2jOptions = {
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  parseTagValue: false,
  htmlEntities: true,
  processEntities: { maxTotalExpansions: Number.POSITIVE_INFINITY },
  stopNodes: ['*.system-out', '*.system-err'],
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
};

/** A report's tests, or null if it is not one. `locate` finds the file that a path or a class stands for. */
export function readJunit(xml: string, locate: (name: string) => string | null): TestResult[] | null {
  const { XMLParser }: typeof import('fast-xml-parser') = createRequire(import.meta.url)('fast-xml-parser');
  let top: Suite;
  try {
    top = suiteSchema.parse(new XMLParser(XML_OPTIONS).parse(xml, true));
  } catch {
    return null;
  }
  const visit = (suite: Suite, outer: Suite[]): TestResult[] => {
    const suites = [...outer, suite];
    const suiteFile = suites.findLast((one) => one['@file'])?.['@file'];
    // The outermost suite is the file or the class. Those inside it are the project's own groups.
    const groups = suites.slice(1).map((one) => one['@name']);
    const cases = suite.error.map((fault) => caseSchema.parse({ error: [fault] })).concat(suite.testcase);
    const own = cases.map((one): TestResult => {
      const group = one['@classname'] || suite['@name'];
      const stated = one['@file'] || suiteFile;
      const file = stated ? (locate(stated) ?? stated) : (locate(group) ?? locate(suite['@name']) ?? group);
      const inner = /\$(.*)/.exec(group)?.[1];
      const [fault] = [...one.failure, ...one.error];
      return {
        file,
        title: one['@name'] && [...groups, ...(inner ? [inner] : []), one['@name']].join(' > '),
        status: fault ? 'failed' : one.skipped.length > 0 ? 'skipped' : 'passed',
        message: fault && (fault['@message'] || fault['#text'] || fault['@type']),
      };
    });
    return [...own, ...suite.testsuite.flatMap((inner) => visit(inner, suites))];
  };
  if (top.testsuites.length + top.testsuite.length === 0) return null;
  const outermost = [
    ...top.testsuites.flatMap((all) => [{ ...all, testsuite: [] }, ...all.testsuite]),
    ...top.testsuite,
  ];
  return outermost.flatMap((suite) => visit(suite, []));
}
