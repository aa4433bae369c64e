import { describe, expect, test } from 'vitest';
import { calls, create, httpError, says, stoppedBy, view, writes } from '../stand-ins/model/replies.ts';
import { toolResults } from '../stand-ins/model/request.ts';
import { approves, vetoes } from '../stand-ins/model/verdicts.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { latch, specOf, tasksOn } from '../support/spec.ts';
import { backends } from '../support/store.ts';

const QUICK = { baseDelaySeconds: 0, maxRetries: 1 };
const repoWith = (config: object, files: Record<string, string> = {}) =>
  createRepo({ 'README.md': 'hi\n', 'specmill.config.json': JSON.stringify(config), ...files });
const numbered = (request: any) => writes(request, { [`${request.taskId}.txt`]: `try ${request.attempt}\n` });
const ofTask = <T extends { taskId: string }>(requests: T[], id: string) =>
  requests.filter(({ taskId }) => taskId === id);

describe.each(backends)('%s', (backend) => {
  test('a veto sends work back twice at most, and a repair that fails leaves the change that passed', async () => {
    const repo = await repoWith({ review: { model: 'claude-haiku-4-5' }, check: '! grep -l broken *.txt' });
    const { build, model } = await startPipeline({
      backend,
      script: (request) =>
        request.taskId === '3' && request.attempt > 1
          ? writes(request, { '3.txt': `broken ${request.attempt}\n` })
          : numbered(request),
      review: ({ taskId, attempt }) =>
        taskId === '1' && attempt === 2 ? approves() : vetoes('Greet the user', `Not in try ${attempt}.`),
    });

    const result = await build(repo, specOf([{ file: '1.txt' }, { file: '2.txt' }, { file: '3.txt' }]));

    const said = (attempt: number) => [expect.stringContaining(`Greet the user — Not in try ${attempt}.`)];
    expect(result).toMatchObject({ status: 'completed', warnings: [] });
    expect(result.results).toMatchObject([
      { attempts: 2, review: 'passed', doubts: [] },
      { attempts: 3, review: 'doubted', doubts: said(3), verified: true },
      { review: 'doubted', doubts: said(1), verified: true, error: null },
    ]);
    const landed = await Promise.all([1, 2, 3].map((id) => repo.git('show', `${result.branch}:${id}.txt`)));
    expect(landed).toEqual(['try 2', 'try 3', 'try 1']);
    expect(result.results[2]?.generatedCode).toContain('+try 1');
    expect((await tasksOn(repo, result.branch)).sort()).toEqual(['1', '2', '3']);
    expect(ofTask(model.requests, '1').at(-1)?.text).toContain('Not in try 1.');
    // The veto took none of the three failures that a task is allowed.
    expect(ofTask(model.requests, '3').at(-1)?.attempt).toBe(4);
    expect(ofTask(model.reviews, '2').map(({ attempt }) => attempt)).toEqual([1, 2, 3]);
    expect(new Set(model.reviews.map(({ body }) => body.model))).toEqual(new Set(['claude-haiku-4-5']));
  });
});

test('the review runs beside the checks, reads the change, and is not repeated for a restack', async () => {
  const [secondRides, firstIsBack] = [latch(), latch()];
  const repo = await repoWith({ review: true }, { '.env': 'TOKEN=hunter2\n' });
  const { submit, event, ended, model } = await startPipeline({
    async script(request) {
      if (request.taskId === '1' && request.attempt === 2) firstIsBack.open();
      if (request.taskId === '2') await event(request.buildId, { type: 'candidate.joined', taskId: '1' });
      return numbered(request);
    },
    async review({ taskId, attempt, turn }) {
      if (taskId === '1') {
        await secondRides.opened;
        return attempt === 1 ? vetoes('All of it', 'Missing.') : approves();
      }
      secondRides.open();
      await firstIsBack.opened;
      return turn === 1 ? calls(view('2.txt'), view('.env'), create('2.txt', 'mine\n')) : approves();
    },
  });

  const id = await submit(repo, specOf([{ title: 'Lay the table', file: '1.txt' }, { file: '2.txt' }]));
  await event(id, { type: 'candidate.restacked', taskId: '2' });
  const result = await ended(id);

  expect(result.results.map(({ review }) => review)).toEqual(['passed', 'passed']);
  const [opening, reading, ...more] = ofTask(model.reviews, '2');
  expect(more).toEqual([]);
  expect(opening?.text).toMatch(
    /Task 1: Lay the table.*\+\+\+ b\/2\.txt\n@@.*\+try 1.*Task 2: Write 2\.txt/s,
  );
  expect(opening?.text).not.toContain('b/1.txt');
  expect(opening?.text).toContain('The task is from plan.md.');
  expect(toolResults(reading!)).toMatchObject([
    { isError: false, text: expect.stringContaining('try 1') },
    { isError: true },
    { isError: true },
  ]);
  expect(await repo.git('show', `${result.branch}:2.txt`)).toBe('try 1');
});

test('no verdict blocks nothing, is asked for only so often, and is warned of', async () => {
  const answers = {
    1: () => says('{"met": false, "problems": [{"requirement": "a", "detail": "b"}]}'),
    2: () => calls({ name: 'verdict', input: { met: false, problems: [] } }),
    3: () => calls(view('README.md')),
    4: () => httpError(529),
    5: () => httpError(500),
    6: () => httpError(404, { message: 'No such model. Try another.' }),
  };
  const { build, model } = await startPipeline({
    script: numbered,
    review: ({ taskId }) => answers[taskId](),
  });

  const ids = Object.keys(answers);
  const spec = specOf(ids.map((id) => ({ file: `${id}.txt` })));
  const result = await build(
    await repoWith({ review: true, retry: QUICK, check: 'true', model: 'claude-opus-5-5' }),
    spec,
  );

  expect(result).toMatchObject({ status: 'completed', error: null });
  expect(result.results).toMatchObject(ids.map(() => ({ attempts: 1, review: null, doubts: [] })));
  expect(ids.map((id) => ofTask(model.reviews, id).length)).toEqual([2, 2, 10, 2, 2, 1]);
  expect(result.warnings).toEqual([
    'Tasks 1, 2 and 3 landed without a review. The model gave no usable verdict.',
    expect.stringMatching(/^Task 4 landed without a review\. .*unavailable/),
    expect.stringMatching(/^Task 5 landed without a review\. .*failed/),
    'Task 6 landed without a review. The model claude-opus-5-5 cannot be used (404 No such model. Try another.).',
  ]);
});

test('a budget with no room for the review lands the task without one', async () => {
  const { build, model } = await startPipeline({ script: numbered });
  const prices = { dear: { input: 1000, output: 1000 } };
  const repo = await repoWith({ review: { model: 'dear' }, prices, check: 'true' });

  const result = await build(repo, specOf([{ file: '1.txt' }]), { budget: 2 });

  expect(result).toMatchObject({ status: 'completed', results: [{ review: null }] });
  expect(result.warnings).toEqual([
    expect.stringMatching(/without a review\. The budget of \$2\.00.* could cost \$[\d.]+$/),
  ]);
  expect(model.reviews).toEqual([]);
});

test("a verdict that a budget cut takes none of the review's retries", async () => {
  const answers = [stoppedBy(says('It is'), 'max_tokens'), httpError(500), approves()];
  const { build, model } = await startPipeline({ script: numbered, review: () => answers.shift()! });
  const prices = { dear: { input: 0, output: 100 } };
  const repo = await repoWith({ review: { model: 'dear' }, prices, retry: QUICK, check: 'true' });

  const result = await build(repo, specOf([{ file: '1.txt' }]), { budget: 10 });

  expect(result).toMatchObject({ warnings: [], results: [{ review: 'passed' }] });
  expect(model.reviews.map(({ body }) => body.max_tokens < 64_000)).toEqual([true, false, false]);
});

test('a build that can no longer call the model lands the change that was sent back', async () => {
  const { build } = await startPipeline({
    script: (request) => (request.attempt === 1 ? numbered(request) : httpError(402)),
    review: () => vetoes('Greet', 'It does not.'),
  });

  const result = await build(await repoWith({ review: true, check: 'true' }), specOf([{ file: '1.txt' }]));

  expect(result.results).toMatchObject([{ status: 'completed', review: 'doubted' }]);
  expect(result.error).toContain('no credit');
});

test("the model's word that nothing needs changing is reviewed, and an approval passes nothing that is red", async () => {
  const noChange = calls({ name: 'finish', input: { outcome: 'no_change', summary: 'It is there.' } });
  const { build, model } = await startPipeline({
    script: (request) => (request.taskId === '1' && request.attempt === 1 ? noChange : numbered(request)),
    review: ({ text }) =>
      text.includes('The diff is empty') ? vetoes('Write it', 'It is not.') : approves(),
  });

  const spec = specOf([{ title: 'Greet' }, { file: '2.txt', check: 'false' }]);
  const result = await build(await repoWith({ review: true }), spec);

  expect(result.results).toMatchObject([
    { status: 'completed', attempts: 2, review: 'passed' },
    { status: 'escalated', review: null },
  ]);
  expect(ofTask(model.reviews, '1')[0]?.text).toContain('It is there.');
});

test('a doubt goes back once, and if it stays the task lands with it shown', async () => {
  const stub = "export function sum(a, b) {\n  throw new Error('not implemented');\n}\n";
  const finish = (outcome: string) => calls({ name: 'finish', input: { outcome, summary: 'As asked.' } });
  const repairs = {
    1: (request) => writes(request, { '1.js': 'export const sum = (a, b) => a + b;\n' }),
    2: () => says('The plan asks for that.'),
    3: () => finish('done'),
    4: () => finish('blocked'),
  };
  const { build, model } = await startPipeline({
    script: (request) =>
      request.attempt === 1
        ? writes(request, { [`${request.taskId}.js`]: stub })
        : repairs[request.taskId](request),
  });

  const spec = specOf(Object.keys(repairs).map((id) => ({ file: `${id}.js` })));
  const result = await build(await repoWith({ check: 'true' }), spec);

  const doubted = (id: number) => ({
    status: 'completed',
    doubts: [expect.stringContaining(`\`sum\` at ${id}.js:1`)],
    review: null,
  });
  expect(result).toMatchObject({ status: 'completed', grades: { doubted: 3 } });
  expect(result.results).toMatchObject([{ attempts: 2, doubts: [] }, doubted(2), doubted(3), doubted(4)]);
  expect(ofTask(model.requests, '1').at(-1)?.text).toContain('`sum` at 1.js:1');
  expect(Math.max(...model.requests.map(({ attempt }) => attempt))).toBe(2);
});
