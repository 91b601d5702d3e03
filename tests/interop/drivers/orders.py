"""What the drivers of both Python SDKs share. README.md describes orders and reports."""

import asyncio
import json
import sys
from collections.abc import Coroutine
from typing import Any

from mcp import StdioServerParameters, types
from pydantic import BaseModel

MODERN = sys.argv[1] == "2026-07-28"
SERVER = StdioServerParameters(command=sys.argv[2], args=sys.argv[3:])
URL = sys.argv[2] if sys.argv[2].startswith("http://") else None


def report(kind: str, value: object) -> None:
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", by_alias=True, exclude_none=True)
    print(json.dumps([kind, value]), flush=True)


class Driver:
    """A subclass has a method for each order."""

    answer: object = None

    async def on_question(self, context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        report("question", params.message)
        return types.ElicitResult.model_validate(self.answer)

    async def on_roots(self, context: object) -> types.ListRootsResult:
        return types.ListRootsResult.model_validate({"roots": [{"uri": "file:///project"}]})

    async def on_sample(self, context: object, params: object) -> types.CreateMessageResult:
        content = types.TextContent(type="text", text="Hello.")
        return types.CreateMessageResult(role="assistant", model="parrot", content=content)

    async def on_log(self, params: types.LoggingMessageNotificationParams) -> None:
        report("log", params.data)

    async def on_progress(self, progress: float, total: float | None, message: str | None) -> None:
        report("progress", [progress, total])

    async def on_message(self, message: object) -> None:
        match getattr(message, "root", message):
            case types.ResourceUpdatedNotification(params=params):
                report("updated", str(params.uri))
            case types.ResourceListChangedNotification():
                report("list_changed", "resources")

    async def obey(self) -> None:
        report("result", None)
        while line := await asyncio.to_thread(sys.stdin.readline):
            order, params = json.loads(line)
            self.answer = params.pop("answer", None)
            try:
                report("result", await getattr(self, order)(**params))
            except Exception as error:
                report("error", str(error))


async def cancel(task: asyncio.Task[Any]) -> str:
    task.cancel()
    await asyncio.wait([task])
    return "cancelled" if task.cancelled() else "finished"


def run(main: Coroutine[None, None, None]) -> None:
    try:
        asyncio.run(main)
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        report("error", str(error))
