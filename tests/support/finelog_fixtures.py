"""Fixtures that start the real finelog server."""
