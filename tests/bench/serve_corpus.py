"""Serves the working folder on loopback to whoever has the token, while a command runs. The command
finds the port in $PORT."""

import http.server
import os
import subprocess
import sys
import threading


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers.get("Authorization") == "Bearer sesame":
            super().do_GET()
        else:
            self.send_error(401)

    def log_message(self, *_):
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ["PORT"] = str(server.server_port)
sys.exit(subprocess.run(["sh", "-c", sys.argv[1]], check=False).returncode)
