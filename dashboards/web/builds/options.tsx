import type { BuildOptions } from '../../../core/config/build-options.ts';
import type { Fault } from '../common/api.ts';
import { inPageWords } from '../common/wording.ts';

type Name = keyof BuildOptions | 'spec';

export type Form = Partial<Record<Name, string | boolean>>;

interface Field {
  name: Name;
  label: string;
  placeholder: string;
  inputMode?: 'decimal';
}

const REPOSITORY: Field = {
  name: 'repo',
  label: 'Repository',
  placeholder: 'A git URL, or a path on the server',
};

const FIELDS: Field[] = [
  { name: 'branch', label: 'Branch', placeholder: 'from the title' },
  { name: 'base', label: 'Base', placeholder: 'HEAD' },
  { name: 'workers', label: 'Tasks in flight', placeholder: '4', inputMode: 'decimal' },
  { name: 'budget', label: 'Budget in US dollars', placeholder: 'as configured', inputMode: 'decimal' },
  { name: 'check', label: 'Project check', placeholder: 'as configured or detected' },
  { name: 'model', label: 'Model', placeholder: 'as configured' },
  { name: 'issue', label: 'Issue', placeholder: 'ENG-123' },
  { name: 'only', label: 'Only these tasks', placeholder: '3,5-8' },
  { name: 'tag', label: 'Tag', placeholder: 'of a Task Master file' },
];

const SWITCHES: { name: Name; label: string; usual?: true }[] = [
  { name: 'refine', label: 'Refine at the end', usual: true },
  { name: 'squash', label: 'Squash into one commit' },
  { name: 'pr', label: 'Open a pull request' },
  { name: 'skipOptional', label: 'Skip optional tasks' },
  { name: 'includeWip', label: 'Include uncommitted changes' },
];

export const textOf = (form: Form, name: Name) => String(form[name] ?? '');

export function Options({ form }: { form: Form }) {
  const field = ({ label, ...input }: Field) => (
    <label key={input.name} class="field">
      {label}
      <input {...input} value={textOf(form, input.name)} />
    </label>
  );
  return (
    <>
      {field(REPOSITORY)}
      <details>
        <summary>Options</summary>
        <div class="options">
          {FIELDS.map(field)}
          {SWITCHES.map(({ name, label, usual }) => (
            <label key={name} class="switch">
              <input type="checkbox" name={name} checked={Boolean(form[name] ?? usual)} />
              {label}
            </label>
          ))}
        </div>
      </details>
    </>
  );
}

/** The body of POST /api/builds. An empty field is left to the server's default, and a bad one to its refusal. */
export function toRequest(form: Form): Partial<Record<Name, unknown>> {
  const filled = [REPOSITORY, ...FIELDS].filter(({ name }) => textOf(form, name).trim());
  const read = ({ name, inputMode }: Field) =>
    inputMode && Number.isFinite(Number(form[name])) ? Number(form[name]) : form[name];
  return Object.fromEntries([
    ['spec', form.spec],
    ...filled.map((field) => [field.name, read(field)]),
    ...SWITCHES.map(({ name, usual = false }) => [name, form[name] ?? usual]),
  ]);
}

/** A message names an option as a flag or a request does, so its place in the form is given instead. */
export function describeFault({ message, option }: Fault): string {
  const field = [REPOSITORY, ...FIELDS, ...SWITCHES].find(({ name }) => name === option);
  if (!field) return message;
  return `“${field.label}”${field === REPOSITORY ? '' : ', under Options'}: ${inPageWords(message)}`;
}
