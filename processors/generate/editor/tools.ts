export const EDITOR_TOOL = 'str_replace_based_edit_tool';

/** As the Messages API takes them. The model knows the text editor's parameters by its type. */
export const TOOLS = [
  { type: 'text_editor_20250728' as const, name: EDITOR_TOOL as typeof EDITOR_TOOL },
  {
    name: 'delete_file',
    description:
      'Deletes a file. A folder can be deleted only if the task says to delete it. To move a file, create the new one and delete the old one.',
    input_schema: {
      type: 'object' as const,
      properties: { path: { type: 'string', description: "Relative to the repository's root." } },
      required: ['path'],
    },
  },
  {
    name: 'search',
    description:
      "Searches the repository's text files, your edits included, and returns matching lines as path:line:text. Use it to find definitions, callers and examples.",
    input_schema: {
      type: 'object' as const,
      properties: {
        pattern: {
          type: 'string',
          description:
            'A Perl-style regular expression, matched within one line. Start with (?i) to ignore case.',
        },
        glob: { type: 'string', description: 'Searches only these files, such as src/**/*.ts or *.py.' },
      },
      required: ['pattern'],
    },
  },
];
