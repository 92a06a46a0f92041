"""What the peer adapters share. An adapter takes a binary and prints C; with --version it prints
its tool's version, or exits with 77 if the tool is not installed."""

import importlib.metadata
import re
import subprocess
import sys
from typing import NoReturn


def skip(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(77)


def answer_version(package: str) -> None:
    """Handles --version for a tool from PyPI."""
    if sys.argv[-1] != "--version":
        return
    try:
        print(package, importlib.metadata.version(package))
    except importlib.metadata.PackageNotFoundError:
        skip(f"{package} is not installed for this Python; run: pip install {package}")
    sys.exit(0)


def output_of(*command: str) -> str:
    return subprocess.run(
        command, stdout=subprocess.PIPE, check=False, text=True, errors="replace"
    ).stdout


def sections(path: str) -> dict[str, tuple[int, int, int]]:
    """The address, file offset and size of each section, by name."""
    found = re.findall(
        r"\] (\.\S+) +\w+ +(\w+) (\w+) (\w+)", output_of("readelf", "-SW", path)
    )
    return {name: (int(a, 16), int(b, 16), int(c, 16)) for name, a, b, c in found}


def functions(path: str) -> dict[int, str]:
    """Names by address, for the functions that unwind data shows in .text, but for _start."""
    text = output_of("readelf", "-hsW", "--debug-dump=frames", path)
    entry = [
        int(digits, 16) for digits in re.findall(r"Entry point address: +(\w+)", text)
    ]
    symbols = re.findall(
        r": (\w+) +\w+ FUNC +\w+ +\w+ +\d+ (\w+)(?:@|$)", text, re.MULTILINE
    )
    names = {int(address, 16): name for address, name in symbols}
    start, _, size = sections(path)[".text"]
    starts = sorted(int(digits, 16) for digits in re.findall(r" FDE .* pc=(\w+)", text))
    return {
        address: names.get(address, f"sub_{address:x}")
        for address in starts
        if start <= address < start + size and address not in entry
    }


def stubs(path: str) -> dict[int, str]:
    """The name of the import behind each PLT stub."""
    text = output_of("objdump", "-d", "-j.plt", "-j.plt.got", "-j.plt.sec", path)
    found = re.findall(r"^(\w+) <(\w+)@plt>:", text, re.MULTILINE)
    return {int(address, 16): name for address, name in found}


def print_unit(definitions: list[str], declarations: list[str]) -> None:
    """Prints the functions after their prototypes, so that their order does not matter."""
    print(*declarations, sep="\n")
    for definition in definitions:
        head = re.sub(r"/\*.*?\*/|//[^\n]*", "", definition, flags=re.DOTALL).partition(
            "{"
        )[0]
        print(" ".join(head.split()) + ";")
    print(*definitions, sep="\n")
