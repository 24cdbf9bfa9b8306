"""The mutants of a source file, as mutmut makes them, and how one is put into a running process."""

import ast
import difflib
import hashlib
import importlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

import libcst
from mutmut.mutation.file_mutation import Mutation, create_mutations


@dataclass(frozen=True, eq=False)
class Function:
    """A function or a method in a source file."""

    path: Path
    class_name: str | None
    node: libcst.FunctionDef
    first_line: int

    @property
    def name(self):
        return ".".join(filter(None, (self.class_name, self.node.name.value)))

    def replace_with(self, code):
        """Make the imported function run this code, for every module that has imported it."""
        module = importlib.import_module(".".join(self.path.with_suffix("").parts))
        owner = getattr(module, self.class_name) if self.class_name else module
        member = vars(owner)[self.node.name.value]
        function = getattr(member, "__func__", member)

        # A method is compiled inside a class, or `super()` would not work in it.
        tree = ast.parse("class Owner: pass")
        tree.body[0].body = ast.increment_lineno(ast.parse(code), self.first_line - 1).body
        namespace = dict(vars(module))
        exec(compile(tree, module.__file__, "exec"), namespace)
        replacement = vars(namespace["Owner"])[self.node.name.value]
        function.__code__ = replacement.__code__
        function.__defaults__ = replacement.__defaults__
        function.__kwdefaults__ = replacement.__kwdefaults__


@dataclass(frozen=True, eq=False)
class Mutant:
    """One change to one function."""

    key: str  # stays the same as long as the function does
    function: Function
    mutation: Mutation
    statement_lines: range

    def code(self):
        """Return the source of the changed function."""
        change = self.mutation
        return code_of(self.function.node.deep_replace(change.original_node, change.mutated_node))

    def changed_text(self):
        """Return the lines that the change writes, or else those that it removes."""
        before, after = code_of(self.function.node).splitlines(), self.code().splitlines()
        _, _, *diff = difflib.unified_diff(before, after, n=0)
        added = [line[1:].strip() for line in diff if line.startswith("+")]
        removed = [line[1:].strip() for line in diff if line.startswith("-")]
        return " ".join(added) if added else "without: " + " ".join(removed)


def code_of(node):
    """Return the source of a function, starting at its `def`."""
    return libcst.Module([]).code_for_node(node.with_changes(leading_lines=[], decorators=[]))


def lines_at(commit):
    """Return every line of the source at a commit, without its indentation."""
    files = [f"{package}/*.py" for package in ("replay", "recipes", "verify")]
    text = subprocess.check_output(["git", "grep", "-h", "", commit, "--", *files], text=True)
    return {line.strip() for line in text.splitlines()}


def mutants_of(path, old_lines):
    """Yield the mutants of a file's functions, except those that change only `old_lines`."""
    source = path.read_text("utf-8")
    lines = source.splitlines()
    module, mutations, _, _ = create_mutations(str(path), source)
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    for function in _functions(path, module):
        digest = hashlib.sha256(code_of(function.node).encode()).hexdigest()[:12]
        own = [m for m in mutations if m.contained_by_top_level_function is function.node]
        for number, mutation in enumerate(own):
            span = mutation.source_span
            changed = lines[span.start_line - 1 : span.end_line]
            if all(line.strip() in old_lines for line in changed):
                continue
            key = f"{path} {function.name} {digest} {number}"
            yield Mutant(key, function, mutation, _statement_lines(statements, span.start_line))


def _functions(path, module):
    wrapper = libcst.MetadataWrapper(module, unsafe_skip_copy=True)
    positions = wrapper.resolve(libcst.metadata.PositionProvider)
    for statement in module.body:
        is_class = isinstance(statement, libcst.ClassDef)
        class_name = statement.name.value if is_class else None
        for node in statement.body.body if is_class else [statement]:
            if isinstance(node, libcst.FunctionDef):
                yield Function(path, class_name, node, positions[node].start.line)


def _statement_lines(statements, line):
    """Return the lines of the shortest statement around a line."""
    spans = [range(statement.lineno, statement.end_lineno + 1) for statement in statements]
    return min((span for span in spans if line in span), key=len)
