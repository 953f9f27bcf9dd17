"""Connecting a client: its hooks, the MCP server, and a few lines of instruction."""
