"""Stands in for the `finelog` command, which needs a cloud login to reach any server.

It asks the real server, and prints as that command does.
Usage: python -m support.finelog_command URL MAX_ROWS query NAME --format json [--timeout S] [SQL]
"""

import argparse
import json
import sys
import urllib.error

from support.finelog_rpc import FinelogClient

parser = argparse.ArgumentParser()
parser.add_argument("url")
parser.add_argument("max_rows", type=int)
parser.add_argument("command", choices=["query"])
parser.add_argument("name", choices=["marin"])
parser.add_argument("--format", choices=["json"], required=True)
parser.add_argument("--timeout", type=float)
parser.add_argument("sql", nargs="?")
options = parser.parse_intermixed_args()

print("opening a tunnel", file=sys.stderr)
try:
    table = FinelogClient(options.url).query(options.sql or sys.stdin.read())
except urllib.error.HTTPError as refusal:
    sys.exit(f"Error: {json.load(refusal)['message']}")
if len(table) > options.max_rows:
    sys.exit(f"Error: query returned {len(table)} rows, exceeds max_rows={options.max_rows}")
print(json.dumps(table.to_pylist(), default=str, indent=2))
