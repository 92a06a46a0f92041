"""angr's decompiler, with its own function discovery and library prototypes."""

import logging
import re
import sys

import adapter


def main() -> None:
    adapter.answer_version("angr")
    logging.disable(logging.CRITICAL)
    import angr

    path = sys.argv[-1]
    project = angr.Project(path, auto_load_libs=False)
    graph = project.analyses.CFGFast(normalize=True, data_references=True)
    project.analyses.CompleteCallingConventions(cfg=graph.model, recover_variables=True)
    binary = project.loader.main_object
    definitions: list[str] = []
    declarations: dict[str, None] = {}
    for address in adapter.functions(path):
        try:
            function = graph.functions[
                address + binary.mapped_base - binary.linked_base
            ]
            text = project.analyses.Decompiler(function, cfg=graph.model).codegen.text
        except Exception as error:  # One function must not cost the others.
            print(f"{address:#x}: {error!r}", file=sys.stderr)
            continue
        # Each function comes with the types and data that it uses, and a file takes each once.
        head = re.search(rf"^\S.*\b{re.escape(function.name)}\(", text, re.MULTILINE)
        start = head.start() if head else 0
        declarations.update(
            dict.fromkeys(re.split(r"(?<=;)\n+(?=[^\s}])", text[:start].strip()))
        )
        definitions.append(text[start:])
    adapter.print_unit(definitions, list(declarations))


main()
