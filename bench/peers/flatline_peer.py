"""Ghidra's decompiler through flatline, for x86-64. It takes no names or prototypes of callees, so
it is a fair peer for speed and a handicapped one for behaviour."""

import re
import sys
from pathlib import Path

import adapter


def main() -> None:
    adapter.answer_version("flatline")
    import flatline

    path = sys.argv[-1]
    data = Path(path).read_bytes()
    placed = [section for section in adapter.sections(path).values() if section[0]]
    base = min(address for address, _, _ in placed)
    image = bytearray(max(address + size for address, _, size in placed) - base)
    for address, offset, size in placed:
        content = data[offset : offset + size]
        image[address - base : address - base + len(content)] = content
    memory = bytes(image)
    functions = adapter.functions(path)
    names = functions | adapter.stubs(path)
    definitions = []
    with flatline.DecompilerSession() as session:
        for address in functions:
            result = session.decompile_function(
                flatline.DecompileRequest(
                    memory_image=memory,
                    base_address=base,
                    function_address=address,
                    language_id="x86:LE:64:default",
                    compiler_spec="gcc",
                )
            )
            if result.c_code:
                definitions.append(
                    re.sub(
                        r"\bfunc_(?:0x)?([0-9a-f]+)",
                        lambda call: names.get(int(call[1], 16), call[0]),
                        result.c_code,
                    )
                )
    adapter.print_unit(definitions, [])


main()
