"""Drives the Python SDK 1.x."""

import asyncio

import orders
from mcp import ClientSession, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from pydantic import AnyUrl


class Driver(orders.Driver):
    async def main(self) -> None:
        async with (
            streamable_http_client(orders.URL) if orders.URL else stdio_client(orders.SERVER) as (
                incoming,
                outgoing,
                *_,
            ),
            ClientSession(
                incoming,
                outgoing,
                elicitation_callback=self.on_question,
                list_roots_callback=self.on_roots,
                sampling_callback=self.on_sample,
                logging_callback=self.on_log,
                message_handler=self.on_message,
            ) as self.client,
        ):
            await self.client.initialize()
            await self.obey()

    async def tools(self) -> object:
        return await self.client.list_tools()

    async def call(self, name: str, arguments: dict[str, object]) -> object:
        return await self.client.call_tool(name, arguments, progress_callback=self.on_progress)

    async def start(self, name: str, arguments: dict[str, object]) -> None:
        self.started = asyncio.create_task(self.call(name, arguments))

    async def cancel(self, request_id: int) -> str:
        # This SDK does not tell the server when a call's task is cancelled.
        params = types.CancelledNotificationParams(requestId=request_id)
        await self.client.send_notification(types.ClientNotification(types.CancelledNotification(params=params)))
        return await orders.cancel(self.started)

    async def resources(self) -> object:
        return await self.client.list_resources()

    async def read(self, uri: str) -> object:
        return await self.client.read_resource(AnyUrl(uri))

    async def prompt(self, name: str, arguments: dict[str, str]) -> object:
        return await self.client.get_prompt(name, arguments)

    async def complete(self, ref: object, argument: dict[str, str]) -> object:
        return await self.client.complete(types.PromptReference.model_validate(ref), argument)

    async def subscribe(self, uri: str) -> None:
        await self.client.subscribe_resource(AnyUrl(uri))

    async def unsubscribe(self, uri: str) -> None:
        await self.client.unsubscribe_resource(AnyUrl(uri))

    async def log_level(self, level: types.LoggingLevel) -> None:
        await self.client.set_logging_level(level)


orders.run(Driver().main())
