import os
import socket
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def serving(command, cwd, scratch):
    """Runs a Jupyter server, and gives a function from a path to its address with the token."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {f"JUPYTER_{name}_DIR": str(scratch / name) for name in ("CONFIG", "DATA")}
    line = [*command, "--no-browser", f"--port={port}", "--allow-root"]
    server = subprocess.Popen(line, cwd=cwd, env=os.environ | own | {"JUPYTER_TOKEN": "test"})
    try:
        while True:
            assert server.poll() is None
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield lambda path="": f"http://127.0.0.1:{port}/{path}?token=test"
    finally:
        server.terminate()
        server.wait()
