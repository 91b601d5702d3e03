"""Drives the Python SDK 2.x."""

import asyncio
from contextlib import AsyncExitStack
from typing import cast

import orders
from mcp import Client, types


class Driver(orders.Driver):
    async def main(self) -> None:
        self.client = Client(
            orders.URL or orders.SERVER,
            mode="auto" if orders.MODERN else "legacy",
            elicitation_callback=self.on_question,
            list_roots_callback=self.on_roots,
            sampling_callback=self.on_sample,
            logging_callback=self.on_log,
            message_handler=self.on_message,
        )
        self.meta: types.RequestParamsMeta = {}
        async with self.client, AsyncExitStack() as self.subscriptions:
            await self.obey()

    async def tools(self) -> object:
        return await self.client.list_tools()

    async def call(self, name: str, arguments: dict[str, object]) -> object:
        return await self.client.call_tool(name, arguments, progress_callback=self.on_progress, meta=self.meta)

    async def start(self, name: str, arguments: dict[str, object]) -> None:
        self.started = asyncio.create_task(self.call(name, arguments))

    async def cancel(self, request_id: int) -> str:
        return await orders.cancel(self.started)

    async def resources(self) -> object:
        return await self.client.list_resources()

    async def read(self, uri: str) -> object:
        return await self.client.read_resource(uri)

    async def prompt(self, name: str, arguments: dict[str, str]) -> object:
        return await self.client.get_prompt(name, arguments)

    async def complete(self, ref: object, argument: dict[str, str]) -> object:
        return await self.client.complete(types.PromptReference.model_validate(ref), argument)

    async def subscribe(self, uri: str) -> None:
        if orders.MODERN:
            listen = self.client.listen(resource_subscriptions=[uri], resources_list_changed=True)
            await self.subscriptions.enter_async_context(listen)
        else:
            await self.client.subscribe_resource(uri)

    async def unsubscribe(self, uri: str) -> None:
        if orders.MODERN:
            await self.subscriptions.aclose()
        else:
            await self.client.unsubscribe_resource(uri)

    async def log_level(self, level: types.LoggingLevel) -> None:
        if orders.MODERN:
            self.meta = cast(types.RequestParamsMeta, {"io.modelcontextprotocol/logLevel": level})
        else:
            await self.client.set_logging_level(level)


orders.run(Driver().main())
