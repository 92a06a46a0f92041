"""A scripted chat server on loopback, for Ollama's API and OpenAI's:

    scripted_model.py SCRIPT COMMAND...

SCRIPT is a JSON list of steps, one for each request; the last one repeats. In COMMAND, {endpoint}
is the server's address, and {closed} one at which nothing listens. Each request is added to
requests.jsonl. A step has:

    say      the model's answer; in it {function} is the function that the prompt shows
    reason   why it stopped
    read     the tokens that the prompt took; otherwise a token is four characters
    status   with body and headers: any other answer
    cut      the connection closes part way through the answer
    wait     seconds before answering
"""

import json
import re
import socket
import socketserver
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]

STEPS: list[Json] = json.loads(Path(sys.argv[1]).read_text())
LOCK = threading.Lock()


def answer(request: Json, step: Json) -> Json:
    prompt = request["messages"][-1]["content"]
    shown = re.search(r"decompiled function:\n(`+)c\n(.*?)\1\n", prompt, re.DOTALL)
    text = step["say"].replace("{function}", shown[2] if shown else "")
    message = {"role": "assistant", "content": text}
    reason = step.get("reason", "stop")
    read = step.get("read", sum(len(m["content"]) for m in request["messages"]) // 4)
    if request["path"].endswith("/api/chat"):
        counts = {"prompt_eval_count": read, "eval_count": len(text) // 4}
        return {"message": message, "done": True, "done_reason": reason, **counts}
    usage = {"prompt_tokens": read, "completion_tokens": len(text) // 4}
    return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}


# http.server takes longer to import than a round takes to check.
class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        path = self.rfile.readline().decode().split()[1]
        lines = iter(self.rfile.readline, b"\r\n")
        headers = dict(line.decode().strip().split(": ", 1) for line in lines)
        request = json.loads(self.rfile.read(int(headers["Content-Length"])))
        request |= {"path": path, "key": headers.get("Authorization")}
        with LOCK, open("requests.jsonl", "a") as log:
            print(json.dumps(request), file=log)
            step = STEPS.pop(0) if len(STEPS) > 1 else STEPS[0]
        time.sleep(step.get("wait", 0))
        body = step["body"] if "body" in step else answer(request, step)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        head = [f"HTTP/1.0 {step.get('status', 200)} -", f"Content-Length: {len(data)}"]
        self.wfile.write(
            "\r\n".join([*head, *step.get("headers", []), "\r\n"]).encode()
        )
        self.wfile.write(data[: len(data) // 2] if step.get("cut") else data)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True


def main() -> None:
    Path("requests.jsonl").write_text("")
    server, closed = Server(("127.0.0.1", 0), Handler), socket.socket()
    closed.bind(("127.0.0.1", 0))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    command = sys.argv[2:]
    for name, own in ("{endpoint}", server.socket), ("{closed}", closed):
        address = f"http://127.0.0.1:{own.getsockname()[1]}"
        command = [word.replace(name, address) for word in command]
    sys.exit(subprocess.call(command))


main()
