"""Ghidra's decompiler without its Java front end, for x86-64:

    ghidra_console_peer.py DECOMP_OPT GHIDRA_FOLDER BINARY

It is given what the front end would find: function starts, strings, tail calls, the names of
imports, prototypes for the common ones, and which of them never return.
"""

import bisect
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import adapter

# Where the front end loads a file, clear of the small numbers that code computes with.
BASE = 0x100000
# In Ghidra's own names for types, whose digits are sizes in bytes.
PROTOTYPES = {
    "void *{}(uint8 size)": "malloc",
    "void *{}(uint8 count, uint8 size)": "calloc",
    "void *{}(void *block, uint8 size)": "realloc",
    "void {}(void *block)": "free",
    "void *{}(void *to, void *from, uint8 size)": "memcpy memmove",
    "void *{}(void *block, int4 value, uint8 size)": "memset memchr",
    "int4 {}(void *a, void *b, uint8 size)": "memcmp bcmp",
    "uint8 {}(char *text)": "strlen",
    "uint8 {}(char *text, char *set)": "strspn strcspn",
    "char *{}(char *text)": "strdup getenv",
    "char *{}(char *text, uint8 size)": "strndup",
    "char *{}(char *a, char *b)": "strcpy stpcpy strcat strstr strtok strpbrk",
    "char *{}(char *a, char *b, uint8 size)": "strncpy strncat",
    "char *{}(char *text, int4 c)": "strchr strrchr",
    "int4 {}(char *a, char *b)": "strcmp strcasecmp",
    "int4 {}(char *a, char *b, uint8 size)": "strncmp strncasecmp",
    "int4 {}(char *text)": "puts atoi",
    "int4 {}(int4 c)": "putchar tolower toupper abs",
    "int4 {}(int4 c, void *file)": "putc fputc",
    "int4 {}(char *format, ...)": "printf",
    "int4 {}(char *text, char *format, ...)": "sprintf __isoc99_sscanf",
    "int4 {}(char *text, uint8 size, char *format, ...)": "snprintf",
    "int8 {}(char *text, char **end, int4 base)": "strtol strtoll",
    "float8 {}(char *text, char **end)": "strtod",
    "float8 {}(char *text)": "atof",
    "void {}(void *items, uint8 count, uint8 size, void *compare)": "qsort",
    "uint2 **{}(void)": "__ctype_b_loc",
    "int4 **{}(void)": "__ctype_tolower_loc __ctype_toupper_loc",
    "int4 *{}(void)": "__errno_location",
    "float8 {}(float8 x)": "sqrt ceil floor round fabs exp log log2 log10 sin cos",
    "float4 {}(float4 x)": "sqrtf ceilf floorf roundf fabsf",
    "float8 {}(float8 x, float8 y)": "pow fmod fmax fmin",
    "float4 {}(float4 x, float4 y)": "powf fmodf fmaxf fminf",
    "float8 {}(float8 x, int4 power)": "ldexp",
    "void {}(int4 status)": "exit _exit",
    "void {}(void)": "abort __stack_chk_fail",
    "void {}(char *test, char *file, uint4 line, char *function)": "__assert_fail",
}
TEXT = re.compile(rb"[ -~\t\n\r]*\0")
NO_RETURN = ("exit", "_exit", "abort", "__stack_chk_fail", "__assert_fail")


def map_strings(path: str, code: str) -> list[str]:
    """Defines the text in .rodata whose address the code takes."""
    address, offset, size = adapter.sections(path).get(".rodata", (0, 0, 0))
    data = Path(path).read_bytes()[offset : offset + size]
    lines = []
    for start in sorted(
        {int(digits, 16) for digits in re.findall(r"\tlea .*# (\w+)", code)}
    ):
        text = TEXT.match(data, start - address) if start >= address else None
        if text:
            lines.append(
                f"map address {BASE + start:#x} char s_{start:x}[{len(text[0])}]"
            )
    return lines


def mark_tail_calls(
    code: str, functions: dict[int, str], stubs: dict[int, str]
) -> list[str]:
    starts, lines = sorted(functions), []
    for source, target in re.findall(
        r"^ *(\w+):\tjmp +([0-9a-f]+) ", code, re.MULTILINE
    ):
        place = bisect.bisect(starts, int(source, 16)) - 1
        goal = int(target, 16)
        if (
            place >= 0
            and goal != starts[place]
            and (goal in functions or goal in stubs)
        ):
            lines.append(f"load function {functions[starts[place]]}")
            lines.append(f"override flow {BASE + int(source, 16):#x} callreturn")
    return lines


def commands(path: str, output: Path) -> list[str]:
    functions, stubs = adapter.functions(path), adapter.stubs(path)
    constants = [adapter.sections(path).get(".rodata", (0, 0, 0))]
    code = adapter.output_of("objdump", "-d", "-j.text", "--no-show-raw-insn", path)
    lines = [f"load file {path}", f"adjust vma {BASE:#x}", "option readonly on"]
    lines += [
        f"readonly [ram,{BASE + start:#x},{size}]"
        for start, _, size in constants
        if size
    ]
    lines += map_strings(path, code)
    lines += [
        f"map function {BASE + start:#x} {name}" for start, name in functions.items()
    ]
    lines += [
        f"map function {BASE + start:#x} {name} nocode" for start, name in stubs.items()
    ]
    lines += mark_tail_calls(code, functions, stubs)
    for prototype, names in PROTOTYPES.items():
        used = [name for name in names.split() if name in stubs.values()]
        lines += [f"parse line extern {prototype.format(name)};" for name in used]
    lines += [
        f"option noreturn {name} true" for name in NO_RETURN if name in stubs.values()
    ]
    return [*lines, f"produce C {output}", "quit"]


def main() -> None:
    console, home, path = sys.argv[1:]
    if not os.access(console, os.X_OK):
        adapter.skip(f"{console} is not a program")
    if path == "--version":
        print("decomp_opt")
        return
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output.c")
        subprocess.run(
            [console],
            input="\n".join(commands(path, output)) + "\n",
            stdout=sys.stderr,
            env=os.environ | {"SLEIGHHOME": home},
            text=True,
            check=True,
        )
        definitions = re.findall(
            r".*?\n}\n", output.read_text(errors="replace"), re.DOTALL
        )
    adapter.print_unit(definitions, [])


main()
