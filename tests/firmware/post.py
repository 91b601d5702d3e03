"""Posts each line of stdin to /mcp on a port of this machine, as a host would, and prints the replies."""

import json
import sys
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(sys.argv[1]))
negotiated = None
for line in sys.stdin.buffer:
    request = json.loads(line)
    params = request.get("params") or {}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    if negotiated:
        headers["MCP-Protocol-Version"] = negotiated
    elif version := params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion"):
        headers |= {"MCP-Protocol-Version": version, "Mcp-Method": request["method"]}
        headers |= {"Mcp-Name": params["name"]} if "name" in params else {}
    connection.request("POST", "/mcp", line.rstrip(), headers)
    if body := connection.getresponse().read():
        if request["method"] == "initialize":
            negotiated = json.loads(body).get("result", {}).get("protocolVersion")
        print(body.decode().strip(), flush=True)
