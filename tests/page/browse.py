"""Uses a page in headless Chromium as a person would. It is not in the everyday test run.

python3 tests/page/browse.py build/assay
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MARKUP = "</script><img src=x onerror=document.title='run'>\u202edesrever"


class Browser:
    """Speaks the DevTools protocol over pipes, and resolves no host."""

    def __init__(self, folder):
        command = (
            'exec chromium --headless --remote-debugging-pipe --user-data-dir="$0/profile" '
            "--disable-gpu --no-first-run --disable-background-networking "
            "--disable-component-update --no-proxy-server "
            "--host-resolver-rules='MAP * ~NOTFOUND' 3<&0 4>&1 >&2 2>\"$0/log\""
        )
        self.process = subprocess.Popen(
            ["sh", "-c", command, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread, self.events, self.page, self.count = b"", [], {}, 0
        target = self.send("Target.createTarget", url="about:blank")
        self.page = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log":
            self.send(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(message)
        assert message.get("method") not in (
            "Runtime.exceptionThrown",
            "Log.entryAdded",
        ), message
        self.events.append(message.get("method"))
        return message

    def send(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.page}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.count:
            pass
        return answer["result"]

    def ask(self, expression):
        """The expression's value, once pending events have been handled."""
        later = f"new Promise(done => setTimeout(done, 50)).then(() => {expression})"
        answer = self.send(
            "Runtime.evaluate", expression=later, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, url):
        self.events.clear()
        self.send("Page.navigate", url=url)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def press(self, *keys):
        for key in keys:
            self.send(
                "Input.dispatchKeyEvent",
                type="keyDown",
                key=key,
                text=key[: len(key) == 1],
            )
            self.ask("0")

    def text(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.ask(f"{found}.map(each => each.textContent).join('\\n')")

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def try_page(browser, url):
    browser.open(url)
    assert browser.text("h1") == "<img src=x>\\u{202e}"
    assert "int main(" in browser.text("#c")
    browser.press("/", *"twice", "Enter")
    assert browser.text("h2").startswith("twice_freed")
    assert "CWE-415" in browser.text(".finding")
    assert "free(" in browser.text(".line:has(+ .finding)")
    assert "Verdict: " in browser.text(".remark")
    browser.press(*"jjj")
    assert "free(" in browser.text("#c .chosen") and "; free" in browser.text(
        "[data-at].chosen"
    )
    shared = browser.ask("location.href")
    browser.press("Enter")
    assert browser.text("h2") == "free is imported"
    assert "2 references" in browser.text(".references")
    browser.press("b")
    assert browser.ask("location.href") == shared
    browser.open("about:blank")
    browser.open(shared)
    assert "free(" in browser.text("#c .chosen")
    browser.press("n")
    for tab in "1234567":
        browser.press(tab)
        assert browser.text("main")
        assert browser.ask("document.images.length") == 0
        assert "\u202e" not in browser.text("main")
    browser.press("3")
    assert "</script><img src=x" in browser.text(".string")
    browser.press("2")
    assert browser.ask("document.querySelectorAll('svg rect').length") == 4
    paper = "getComputedStyle(document.body).backgroundColor"
    before = browser.ask(paper)
    browser.press("t")
    assert browser.ask(paper) != before
    assert browser.ask("document.title") != "run"


def main(assay):
    source = Path(__file__).parent / "programs/markup.c"
    with tempfile.TemporaryDirectory() as folder:
        binary, page = Path(folder, "<img src=x>\u202e"), Path(folder, "page.html")
        names = [
            f"--redefine-sym={name}={name}{MARKUP}" for name in ("hostile", "counter")
        ]
        subprocess.run(["gcc", "-O0", "-w", source, "-o", binary], check=True)
        subprocess.run(["objcopy", *names, binary], check=True)
        assert (
            subprocess.run([assay, "report", binary, "--verify", "-o", page]).returncode
            != 2
        )
        browser = Browser(folder)
        try:
            try_page(browser, page.as_uri())
        finally:
            browser.close()
    print("The page works.")


if __name__ == "__main__":
    main(sys.argv[1])
