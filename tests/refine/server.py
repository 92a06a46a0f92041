"""A scripted chat server on loopback, for Ollama's API and OpenAI's.

Usage: server.py SCRIPT COMMAND...

SCRIPT is a JSON list of steps, one for each request; the last one repeats. COMMAND runs with the
server's address in $ENDPOINT, and each request is added to requests.jsonl. A step has:

    say     the model's answer; in it {function} is the function that the prompt shows
    reason  why it stopped
    status  and body: any other answer
    cut     the connection closes part way through the answer
    wait    seconds before answering
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STEPS = json.loads(Path(sys.argv[1]).read_text())
LOCK = threading.Lock()


def answer(path, request, step):
    prompt = request["messages"][-1]["content"]
    function = re.search(r"decompiled function:\n(`+)c\n(.*?)\1\n", prompt, re.S).group(2)
    message = {"role": "assistant", "content": step["say"].replace("{function}", function)}
    reason = step.get("reason", "stop")
    if path.endswith("/api/chat"):
        counts = {"prompt_eval_count": step.get("read", 100), "eval_count": 20}
        return {"message": message, "done": True, "done_reason": reason, **counts}
    usage = {"prompt_tokens": 100, "completion_tokens": 20}
    return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with LOCK, open("requests.jsonl", "a") as log:
            seen = {"path": self.path, "key": self.headers["Authorization"], **request}
            print(json.dumps(seen), file=log)
            step = STEPS.pop(0) if len(STEPS) > 1 else STEPS[0]
        time.sleep(step.get("wait", 0))
        body = step["body"] if "body" in step else answer(self.path, request, step)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(step.get("status", 200))
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if step.get("cut") else data)

    def log_message(self, *_):
        pass


Path("requests.jsonl").write_text("")
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *_: None
threading.Thread(target=server.serve_forever, daemon=True).start()
endpoint = f"http://127.0.0.1:{server.server_port}"
sys.exit(subprocess.call(sys.argv[2:], env={**os.environ, "ENDPOINT": endpoint}))
