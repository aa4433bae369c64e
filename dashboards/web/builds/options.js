import { html } from '../common/html.js';

const FIELDS = [
  { name: 'branch', label: 'Branch', placeholder: 'from the title' },
  { name: 'base', label: 'Base', placeholder: 'HEAD' },
  { name: 'workers', label: 'Tasks in flight', placeholder: '4', type: 'number', min: 1, max: 1000 },
  {
    name: 'budget',
    label: 'Budget in US dollars',
    placeholder: 'as configured',
    type: 'number',
    step: 'any',
  },
  { name: 'check', label: 'Project check', placeholder: 'as configured or detected' },
  { name: 'model', label: 'Model', placeholder: 'as configured' },
  { name: 'issue', label: 'Issue', placeholder: 'ENG-123' },
  { name: 'only', label: 'Only these tasks', placeholder: '3,5-8' },
];

const SWITCHES = [
  { name: 'refine', label: 'Refine at the end', usual: true },
  { name: 'squash', label: 'Squash into one commit', usual: false },
  { name: 'pr', label: 'Open a pull request', usual: false },
];

export function Options({ form }) {
  const field = ({ label, ...input }) => html`
    <label class="field">${label}<input ...${input} value=${form[input.name] ?? ''} /></label>
  `;
  const toggle = ({ name, label, usual }) => html`
    <label class="switch"><input type="checkbox" name=${name} checked=${form[name] ?? usual} />${label}</label>
  `;
  return html`
    ${field({ name: 'repo', label: 'Repository', placeholder: 'A git URL, or a path on the server', required: true })}
    <details>
      <summary>Options</summary>
      <div class="options">${FIELDS.map(field)}${SWITCHES.map(toggle)}</div>
    </details>
  `;
}

/** The body of POST /api/builds. An empty field is left to the server's default. */
export function toRequest(form) {
  const filled = FIELDS.filter(({ name }) => form[name]?.trim());
  return Object.fromEntries([
    ['spec', form.spec],
    ['repo', form.repo],
    ...filled.map(({ name, type }) => [name, type === 'number' ? Number(form[name]) : form[name]]),
    ...SWITCHES.map(({ name, usual }) => [name, form[name] ?? usual]),
  ]);
}
