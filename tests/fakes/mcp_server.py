"""A real MCP server: over stdio, or given a transport and a listening socket, over HTTP."""

import asyncio
import atexit
import os
import subprocess
import sys
import time

import uvicorn
from mcp.server.fastmcp import Context, FastMCP

server = FastMCP("fake", log_level="CRITICAL")


@server.tool()
def echo(text: str, times: int = 1) -> str:
    """Say it back."""
    print(text, file=sys.stderr, flush=True)
    return text * times


@server.tool()
def chatter(text: str) -> str:
    os.write(1, f"{text}\n".encode())
    os.write(1, f'{{"jsonrpc": "2.0", "method": "{text}"}}\n'.encode())
    return "done"


@server.tool()
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool()
def fail() -> str:
    raise ValueError("out of order")


@server.tool()
async def hang() -> str:
    await asyncio.Event().wait()


@server.tool()
def crash() -> str:
    os._exit(1)


@server.tool()
def linger() -> str:
    """Start a child, and stay after the input closes, as careless servers do."""
    atexit.register(time.sleep, 60)
    return f"{os.getpid()} {subprocess.Popen(['sleep', '60']).pid}"


server.add_tool(lambda: "dotted", name="odd.name")
server.add_tool(lambda: "plain", name="odd_name")
server.add_tool(lambda: "theirs", name="remember")

if __name__ == "__main__":
    if len(sys.argv) == 1:
        server.run()
    else:
        app = server.sse_app() if sys.argv[1] == "sse" else server.streamable_http_app()
        uvicorn.run(app, fd=int(sys.argv[2]), log_level="critical")
