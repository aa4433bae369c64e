import type { Node } from '@vscode/tree-sitter-wasm';
import { withTree } from './parse.ts';

/** Nodes whose children are as much at the top level as they are. */
const WRAPPER =
  /^(program|module|source_file|translation_unit|compilation_unit|(export|expression)_statement|(ambient|lexical|variable|const|var|type)_declaration|var_spec_list|decorated_definition|declaration_list|template_declaration|preproc_(if|ifdef|else)|declaration_command)$/;
const NAMESPACE = /^(namespace_(definition|declaration)|linkage_specification)$/;
const DEFINITION =
  /_(declaration|definition|declarator|item|spec|specifier|signature|def)$|^(declaration|class|module|internal_module|method|type_alias|variable_assignment)$/;
const NAME = /identifier(_pattern)?$|^(name|constant|word|variable_name|scope_resolution)$/;
const PATTERN = /pattern(_list)?$|_declarator$|^left_assignment_list$/;

/** The functions, classes, variables and types that a file defines, in order. Null for an unknown language. */
export function topLevelNames(path: string, text: string): Promise<string[] | null> {
  return withTree(path, text, (root) => [...new Set(childrenOf(root).flatMap(findDefinitions))]);
}

function findDefinitions(node: Node): string[] {
  const names = node.childrenForFieldName('name');
  if (NAMESPACE.test(node.type))
    return node.childrenForFieldName('body').flatMap((body) => (body ? findDefinitions(body) : []));
  if (WRAPPER.test(node.type) && names.length === 0) return childrenOf(node).flatMap(findDefinitions);
  if (node.type === 'assignment' || node.type === 'type_alias_statement') {
    const left = node.childForFieldName('left');
    return findNames(left?.type === 'type' ? left.firstNamedChild : left);
  }
  if (!DEFINITION.test(node.type)) return [];
  return (names.length > 0 ? names : node.childrenForFieldName('declarator')).flatMap(findNames);
}

/** The names that a declarator or a destructuring pattern binds. */
function findNames(node: Node | null): string[] {
  if (!node) return [];
  if (NAME.test(node.type)) return [node.text];
  if (node.type === 'generic_type') return findNames(node.firstNamedChild);
  if (!PATTERN.test(node.type)) return [];
  const inner =
    node.childForFieldName('declarator') ?? node.childForFieldName('left') ?? node.childForFieldName('value');
  return (inner ? [inner] : childrenOf(node)).flatMap(findNames);
}

function childrenOf(node: Node): Node[] {
  return node.namedChildren.filter((child) => child !== null);
}
