"""A small finelog client, independent of abscope's own."""

import base64
import json
import urllib.request

import pyarrow as pa

STATS = "finelog.stats.StatsService"
LOGS = "finelog.logging.LogService"


class FinelogClient:
    def __init__(self, url: str) -> None:
        self.url = url
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(self, service: str, method: str, body: dict) -> dict:
        request = urllib.request.Request(
            f"{self.url}/{service}/{method}",
            data=json.dumps(body).encode(),
            headers={"Content-Type": "application/json"},
        )
        with self._opener.open(request, timeout=120) as response:
            return json.load(response)

    def query(self, sql: str) -> pa.Table:
        answer = self.call(STATS, "Query", {"sql": sql})
        return pa.ipc.open_stream(base64.b64decode(answer["arrowIpc"])).read_all()

    def push_logs(self, key: str, lines: list[tuple[int, str, str]]) -> None:
        """Stores (epoch milliseconds, level name, text) lines under a key."""
        entries = [
            {
                "timestamp": {"epochMs": str(epoch_ms)},
                "source": "stderr",
                "level": f"LOG_LEVEL_{level}",
                "data": text,
            }
            for epoch_ms, level, text in lines
        ]
        self.call(LOGS, "PushLogs", {"key": key, "entries": entries})
