"""How agents reach memory: hooks, client setup, MCP and chat."""
