"""A full Ghidra, run headless: ghidra_peer.py GHIDRA_HOME BINARY"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import adapter


def main() -> None:
    home, path = Path(sys.argv[1]), sys.argv[2]
    headless = home / "support" / "analyzeHeadless"
    if not headless.is_file():
        adapter.skip(f"{headless} is missing; give the folder of a Ghidra release")
    if path == "--version":
        properties = (home / "Ghidra" / "application.properties").read_text()
        print("Ghidra", *re.findall(r"application\.version=(\S+)", properties))
        return
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output.c")
        project = [str(headless), folder, "peer", "-import", path, "-deleteProject"]
        script = [
            "-scriptPath",
            str(Path(__file__).parent),
            "-postScript",
            "PrintFunctions.java",
        ]
        addresses = Path(folder, "addresses")
        addresses.write_text(
            "\n".join(f"{address:x}" for address in adapter.functions(path))
        )
        subprocess.run(
            [*project, *script, str(addresses), str(output)],
            stdout=sys.stderr,
            check=True,
        )
        adapter.print_unit(output.read_text(errors="replace").split("\f")[:-1], [])


main()
