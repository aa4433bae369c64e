import type { Task } from '../../core/plan.ts';
import { fromFirstWord, proseOf } from './inline.ts';

const NEEDS_A_PERSON =
  /^(?:(?:final |perform |do |run |conduct )?manual(?:ly)?(?: (?:[\w-]+ )?(?:test|qa|verif|validat|check|smoke|review|confirm|inspect|run)|:| [—–-])|(?:deploy|release|publish|roll out) (?:it |the \w+ )?(?:to (?:production|prod|staging|npm|pypi|the )|v?\d)|(?:cut|tag|publish) (?:a |the )?(?:new )?release|(?:open|create|submit|merge) (?:a |the )?(?:pr|pull request)(?:$| (?:to|for|with|against|and)\b)|(?:get|obtain|request) (?:[\w-]+ ){0,2}(?:approval|sign-?off|review)\b|user acceptance test|(?:final )?commit(?: (?:and push|(?:all |the )?changes))?$|手動(?:テスト|確認|で)|手动(?:测试|验证))|[([](?:manual|human)(?: (?:qa|step|test|task))?[)\]]|\bmanually\.?$/i;
const ONLY_VERIFIES =
  /^(?:(?:final|full|end-to-end) )?(?:(?:re-?)?run|execute|verify|validate|confirm|ensure|check|checkpoint|verification|validation|``)(?!\w)/i;
const PROJECT_CHECKS =
  /\b(?:all|existing)(?: [\w()]+){0,2} tests (?:still )?pass|^run (?:the )?(?:all|full|existing|entire|complete) (?:\w+ )?(?:tests|suite)\b|^(?:final )?checkpoint(?: \d+)?(?:$|:| [—–-])/i;
const EDITS =
  /(?:^|\b(?:and|then|by|to) |[,:;—–-] )(?:fix|add|writ|creat|updat|implement|remov|delet|refactor|document|address|resolv|edit|modif|replac|configur|set up|record|captur|wir)(?:e|es|y|ing)?\b/i;

/** A task is code unless its wording plainly says otherwise, since code is the only kind that can do anything. */
export function chooseKind(task: Task): Task['kind'] {
  const title = fromFirstWord(proseOf(task.title.slice(0, 1000)));
  if (task.files.some((file) => file.action !== null)) return 'code';
  const work = [title, ...task.steps, ...task.requirements].map((text) => proseOf(text.slice(0, 1000)));
  if (EDITS.test(title) && !/^(?:open|create) /i.test(title)) return 'code';
  if (NEEDS_A_PERSON.test(title)) return 'manual';
  if (work.some((text) => EDITS.test(text))) return 'code';
  if (
    task.requirements.some(
      (text) =>
        !ONLY_VERIFIES.test(proseOf(text)) && !/^(?:install|(?:re)?generate|meet requirements)/i.test(text),
    )
  )
    return 'code';
  if (task.commands.length > 0) {
    return /^(?:run|execute|install|(?:re)?generate|``[^`]*$)(?!\w)/i.test(title) ? 'command' : 'code';
  }
  if (!ONLY_VERIFIES.test(title) || task.files.length > 0) return 'code';
  const aboutRunning =
    !/^(?:validate|check|ensure|verify|confirm) /i.test(title) ||
    /``|\b(?:tests?|build|lint|pass\w*|suite|everything)\b/i.test(title);
  return ((task.checks.length > 0 || task.testFirst) && aboutRunning) || PROJECT_CHECKS.test(title)
    ? 'check'
    : 'code';
}
