"""The Inspector's two command lines: `mcp-inspector --cli` and `mcpdo`."""

import json
import os
import signal
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from .session import HERE, MODERN, TIMEOUT, ClientError, Command, Json, Session, until


class Inspector(Session):
    def __init__(self, revision: str, server: Command, folder: Path) -> None:
        super().__init__(revision, server, folder)
        self.era = "modern" if revision == MODERN else "legacy"
        self.resources = ExitStack()
        # Keeps the Inspector away from the user's own settings, daemon and keychain. The folder
        # holds a socket, whose path must be short.
        home = self.resources.enter_context(tempfile.TemporaryDirectory())
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "MCP_INSPECTOR_SECRET_STORE": "memory",
            "NODE_COMPILE_CACHE": str(HERE / "target/node-cache"),
        }

    def spawn(self, program: str, *args: str, stdin: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [HERE / "node_modules/.bin" / program, *args],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=self.environment,
            encoding="utf-8",
        )

    def finish(self, process: subprocess.Popen[str]) -> Json:
        try:
            stdout, stderr = process.communicate(timeout=TIMEOUT)
        finally:
            process.kill()
        # A tool's own failure is printed as a result, but also sets the exit status.
        if not stdout:
            raise ClientError(stderr)
        return json.loads(stdout)

    def close(self) -> None:
        self.resources.close()


class OneShot(Inspector):
    """Starts the server anew for each request."""

    def connect(self) -> None:
        pass

    def order(self, order: str, /, **params: Json) -> Json:
        if order == "tools":
            request = ["tools/list"]
        else:
            request = ["tools/call", "--tool-name", params["name"], "--tool-args-json", json.dumps(params["arguments"])]
        options = ["--protocol-era", self.era, "--method", *request]
        return self.finish(self.spawn("mcp-inspector", "--cli", *self.server, *options))


class Mcpdo(Inspector):
    """Keeps a connection in a daemon of its own."""

    background: subprocess.Popen[str] | None = None

    def start(self, *args: str) -> subprocess.Popen[str]:
        return self.spawn("mcpdo", "--format", "json", "--connection", "test", *args)

    def run(self, *args: str) -> Json:
        return self.finish(self.start(*args))

    def connect(self) -> None:
        self.run("connect", "--era", self.era, "--connect-timeout", f"{TIMEOUT}000", *self.server)

    def order(self, order: str, /, **params: Json) -> Json:
        match order:
            case "tools" | "resources":
                return self.run(f"{order}/list")
            case "call":
                result = self.run("tools/call", params["name"], json.dumps(params["arguments"]))
                question = result.get("elicitationPending")
                return self.answer(question, params["answer"]) if question else result
            case "start":
                # The daemon cancels a call only if it came from a terminal, with text output.
                _, terminal = ends = os.openpty()
                for end in ends:
                    self.resources.callback(os.close, end)
                call = ["tools/call", params["name"], json.dumps(params["arguments"])]
                self.background = self.spawn("mcpdo", "--connection", "test", *call, stdin=terminal)
                return None
            case "cancel" | "unsubscribe":
                return self.interrupt()
            case "cancel_task":
                self.interrupt()  # That only ends the polling.
                self.run("tasks/cancel", params["task_id"])
                task = self.run("tasks/get", params["task_id"])
                return task.get("task", task)
            case "read":
                return self.run("resources/read", params["uri"])
            case "prompt":
                pairs = [f"{name}={value}" for name, value in params["arguments"].items()]
                return self.run("prompts/get", params["name"], "--prompt-args", *pairs)
            case "complete":
                return self.run(
                    "prompts/complete",
                    *("--complete-ref-type", params["ref"]["type"], "--complete-ref", params["ref"]["name"]),
                    *("--complete-arg-name", params["argument"]["name"]),
                    *("--complete-arg-value", params["argument"]["value"]),
                )
            case "subscribe":
                self.background = self.start("resources/subscribe", params["uri"])
                threading.Thread(target=self.read_events, args=[self.background], daemon=True).start()
                return until("subscription", lambda: self.events["subscribed"])
        raise NotImplementedError(order)

    def answer(self, question: Json, answer: Json) -> Json:
        self.events["question"].append(question["message"])
        words = json.dumps(answer["content"]) if answer["action"] == "accept" else f"--{answer['action']}"
        return self.run("elicitation/respond", question["elicitationId"], words)

    def read_events(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        printed = ""
        for line in process.stdout:
            printed += line
            if line.rstrip().endswith("}"):
                event, printed = json.loads(printed), ""
                self.events[event["type"].removeprefix("resources/")].append(event["uri"])

    def interrupt(self) -> str:
        """Ctrl-C is how a user of mcpdo ends a call or a subscription."""
        assert self.background and self.background.poll() is None, "the command had already ended"
        self.background.send_signal(signal.SIGINT)
        self.background.wait(TIMEOUT)
        return "cancelled"

    def close(self) -> None:
        if self.background:
            self.background.kill()
        self.run("daemon", "stop")
        super().close()
