"""Clients of a real server."""

import httpx2
import pytest

from memstrata.core import keys


class Client(httpx2.Client):
    def __call__(self, method, path, body=None, status=200, **params):
        """Call `/v1/path`, check the status, and return the JSON."""
        response = self.request(method, f"/v1/{path}", json=body, params=params or None)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def add(self, content, **fields):
        return self("POST", "memories", {"content": content, **fields}, 201)

    def contents(self, path="memories", **params):
        return [memory["content"] for memory in self("GET", path, **params)["items"]]


@pytest.fixture
def connect(cleanup):
    def connect_one(url, secret=None, project="shop"):
        headers = {"X-Memstrata-Project": project} if project else {}
        headers |= {"Authorization": f"Bearer {secret}"} if secret else {}
        client = Client(base_url=url, headers=headers, trust_env=False, timeout=60)
        return cleanup.enter_context(client)

    return connect_one


@pytest.fixture
def as_owner(ctx, url, connect):
    """A client with a new key, in the project `shop` unless another is named."""
    return lambda owner, project="shop", **key: connect(
        url, keys.create(ctx, owner, **key).secret, project
    )


@pytest.fixture
def api(as_owner):
    return as_owner("ana")
