"""Runs another triage tool for the inspect suite: triage_peer.py TOOL [RULES] FILE.

It prints one JSON object, with whichever of `hashes`, `capabilities`, `yara` and `strings` the tool
gives, and the `seconds` of CPU that its work took without Python's start."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

from adapter import answer_version, output_of

Answers = dict[str, Any]


def beside_python(name: str) -> str:
    return os.path.join(os.path.dirname(sys.executable), name)


def run_pefile(path: str, _: str) -> Answers:
    import pefile

    start = time.process_time()
    pe = pefile.PE(path)
    hashes = {"imphash": pe.get_imphash(), "rich": pe.get_rich_header_hash()}
    return {
        "hashes": {name: value or None for name, value in hashes.items()},
        "seconds": time.process_time() - start,
    }


def run_hashes(path: str, _: str) -> Answers:
    import hashlib

    import tlsh

    with open(path, "rb") as file:
        data = file.read()
    hashes = {n: hashlib.new(n, data).hexdigest() for n in ("md5", "sha1", "sha256")}
    hashes["tlsh"] = tlsh.hash(data)
    hashes["ssdeep"] = output_of("ssdeep", "-s", path).splitlines()[1].split(",")[0]
    if data.startswith(b"\x7fELF"):
        import telfhash

        hashes["telfhash"] = telfhash.telfhash(path)[0]["telfhash"]
    absent = ("TNULL", "tnull", "-")
    return {"hashes": {n: None if v in absent else v for n, v in hashes.items()}}


def run_capa(path: str, rules: str) -> Answers:
    # PyPI's capa has no signatures of library functions, and wants a folder for them.
    with tempfile.TemporaryDirectory() as none:
        text = output_of(beside_python("capa"), "-qj", "-r", rules, "-s", none, path)
    metas = [rule["meta"] for rule in json.loads(text)["rules"].values()]
    shown = [m for m in metas if not m.get("lib") and not m.get("is_subscope_rule")]
    return {"capabilities": [meta["name"] for meta in shown]}


def run_floss(path: str, _: str) -> Answers:
    text = output_of(beside_python("floss"), "-q", "-j", "-n", "6", path)
    found = json.loads(text)["strings"]
    kinds = ("stack_strings", "tight_strings", "decoded_strings")
    return {"strings": [item["string"] for kind in kinds for item in found[kind]]}


def run_r2inspect(path: str, _: str) -> Answers:
    report = json.loads(output_of(beside_python("r2inspect"), "--quiet", "-j", path))
    # Without radare2 it still reports, at once, on a file that it has not read.
    if not report["tool"]["radare2_version"]:
        sys.exit("r2inspect found no radare2 on the PATH")
    hashes = report["sample"]["hashes"]
    if report["format"].get("pe"):
        hashes["imphash"] = report["format"]["pe"]["imphash"] or None
    return {"hashes": hashes}


def run_yara(path: str, rules: str) -> Answers:
    import yara

    return {"yara": [match.rule for match in yara.compile(rules).match(path)]}


TOOLS: dict[str, tuple[str, Callable[[str, str], Answers]]] = {
    "pefile": ("pefile", run_pefile),
    "hashes": ("telfhash", run_hashes),
    "capa": ("flare-capa", run_capa),
    "floss": ("flare-floss", run_floss),
    "r2inspect": ("r2inspect", run_r2inspect),
    "yara": ("yara-python", run_yara),
}

if __name__ == "__main__":
    package, run = TOOLS[sys.argv[1]]
    answer_version(package)
    print(json.dumps(run(sys.argv[-1], sys.argv[-2])))
