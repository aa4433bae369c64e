import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  criticalPath,
  findCycle,
  type GraphNode,
  peakWidth,
  ranks,
  topologicalOrder,
  transitiveReduction,
  withoutTasks,
} from '../../../core/plan/graph.ts';

const graph = (edges: Record<string, string>) =>
  Object.entries(edges).map(([id, needs]) => ({ id, dependsOn: [...needs] }));
const diamond = graph({ d: 'bca', b: 'a', c: 'a', a: '' });

function ancestors(tasks: GraphNode[], id: string): string[] {
  const found = new Set(tasks.find((task) => task.id === id)!.dependsOn);
  for (const next of found)
    for (const need of tasks.find((task) => task.id === next)!.dependsOn) found.add(need);
  return [...found].sort();
}

it('measures a diamond', () => {
  expect(topologicalOrder(diamond).map(({ id }) => id)).toEqual([...'abcd']);
  expect(Object.fromEntries(ranks(diamond))).toEqual({ a: 36, b: 18, c: 18, d: 1 });
  expect(criticalPath(diamond)).toEqual([...'abd']);
  expect(peakWidth(diamond)).toBe(2);
  expect(transitiveReduction(diamond)[0]!.dependsOn).toEqual([...'bc']);
  expect(findCycle(diamond)).toBeNull();
});

it('ranks a longer path above any crowd of dependents, and a crowd above an equal path', () => {
  const crowd = Array.from({ length: 40 }, (_, index) => ({ id: `${index}`, dependsOn: ['c'] }));
  const rankOf = ranks([...graph({ a: '', b: 'a', c: '', d: '', e: 'd', f: 'e' }), ...crowd]);
  expect([...'acd'].sort((x, y) => rankOf.get(y)! - rankOf.get(x)!)).toEqual([...'dca']);
});

it('finds a cycle without what leads to it', () => {
  expect(findCycle(graph({ a: 'b', b: 'c', c: 'b' }))).toEqual([...'bcb']);
});

it('walks a chain of 10,000', () => {
  const chain = Array.from({ length: 10_000 }, (_, index) => ({
    id: `${index}`,
    dependsOn: [`${index + 1}`],
  }));
  expect(criticalPath(chain)).toHaveLength(10_000);
  expect(ranks(chain).get('9999')).toBe(1 + 9999 * 16 + 1);
});

it('keeps the order through reduction and through dropping tasks', () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(11)), { maxLength: 12 }).map((lists) =>
    lists.map((needs, index) => ({
      id: `${index}`,
      dependsOn: needs.filter((need) => need < index).map(String),
    })),
  );
  const property = fc.property(graphs, fc.array(fc.nat(11).map(String)), (tasks, dropped) => {
    const kept = withoutTasks(transitiveReduction(tasks), dropped);
    for (const { id } of kept)
      expect(ancestors(kept, id)).toEqual(ancestors(tasks, id).filter((need) => !dropped.includes(need)));
  });
  fc.assert(property, { seed: 1 });
});
