"""Ghidra's decompiler without its Java front end, for x86-64:

    ghidra_console_peer.py DECOMP_OPT GHIDRA_FOLDER BINARY

It is given what the front end would find: function starts, the names of imports, prototypes for
the common ones, and which of them never return.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import adapter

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
NO_RETURN = ("exit", "_exit", "abort", "__stack_chk_fail", "__assert_fail")


def commands(path: str, output: Path) -> list[str]:
    functions, stubs = adapter.functions(path), adapter.stubs(path)
    lines = [f"load file {path}", "option readonly on"]
    lines += [f"map function {address:#x} {name}" for address, name in functions.items()]
    lines += [f"map function {address:#x} {name} nocode" for address, name in stubs.items()]
    for prototype, names in PROTOTYPES.items():
        used = [name for name in names.split() if name in stubs.values()]
        lines += [f"parse line extern {prototype.format(name)};" for name in used]
    lines += [f"option noreturn {name} true" for name in NO_RETURN if name in stubs.values()]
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
        definitions = re.findall(r".*?\n}\n", output.read_text(errors="replace"), re.DOTALL)
    adapter.print_unit(definitions, [])


main()
