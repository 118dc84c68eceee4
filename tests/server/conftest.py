"""Servers that the tests share, each test in files of its own."""

import pytest
import pytest_asyncio

from tests.server.editor import MINIMAL, RICH, started


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rich():
    async with started(RICH) as editor:
        yield editor


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def minimal():
    async with started(MINIMAL) as editor:
        yield editor


@pytest.fixture(params=["rich", "minimal"])
def editor(request):
    return request.getfixturevalue(request.param)
