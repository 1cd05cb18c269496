"""Real clients and servers on loopback, sync and async. It must also pass strict mypy."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc
from awkward.protos.api import counter_pb2_grpc as rpc
from awkward.protos.api.counter_pb2 import Number

# The proxy settings of the environment must not apply to loopback.
OPTIONS = [("grpc.enable_http_proxy", 0)]


class Counter(rpc.CounterServicer):
    def CountTo(self, request: Number, context: grpc.ServicerContext) -> Iterator[Number]:
        return (Number(value=value) for value in range(1, request.value + 1))

    def Sum(self, request_iterator: Iterator[Number], context: grpc.ServicerContext) -> Number:
        return Number(value=sum(number.value for number in request_iterator))

    def Negate(
        self, request_iterator: Iterator[Number], context: grpc.ServicerContext
    ) -> Iterator[Number]:
        return (Number(value=-number.value) for number in request_iterator)


class AsyncCounter(rpc.CounterServicer):
    async def Retired(
        self, request: Number, context: "grpc.aio.ServicerContext[Number, Number]"
    ) -> Number:
        return Number(value=request.value + 1)

    async def Negate(
        self,
        request_iterator: AsyncIterator[Number],
        context: "grpc.aio.ServicerContext[Number, Number]",
    ) -> AsyncIterator[Number]:
        async for number in request_iterator:
            yield Number(value=-number.value)


def call_sync() -> None:
    server = grpc.server(ThreadPoolExecutor(2))
    rpc.add_CounterServicer_to_server(Counter(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with grpc.insecure_channel(f"127.0.0.1:{port}", OPTIONS) as channel:
        stub = rpc.CounterStub(channel)
        numbers = list(stub.CountTo(Number(value=3)))
        print(stub.Sum(iter(numbers)).value, [one.value for one in stub.Negate(iter(numbers))])
        try:
            stub.Double(Number())
        except grpc.RpcError as error:
            print(error.code().name, callable(stub.import_))
    server.stop(None).wait()


async def call_async() -> None:
    server = grpc.aio.server()
    rpc.add_CounterServicer_to_server(AsyncCounter(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", OPTIONS) as channel:
        stub = rpc.CounterStub(channel)
        answer = await stub.Retired(Number(value=1))
        print(answer.value, [one.value async for one in stub.Negate(iter([answer]))])
    await server.stop(None)


call_sync()
asyncio.run(call_async())
