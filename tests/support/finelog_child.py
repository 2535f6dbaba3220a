"""Serves finelog on loopback until standard input closes. Needs only the server's wheel.

Usage: finelog_child.py OPTIONS_AS_JSON
"""

import json
import sys

from finelog_server import EmbeddedServer

try:
    server = EmbeddedServer(host="127.0.0.1", **json.loads(sys.argv[1]))
except (OSError, RuntimeError) as error:
    sys.exit(f"finelog: {error}")
with server:
    print(server.port, flush=True)
    sys.stdin.read()
