"""A small UCP shop for tests. The official SDK's models judge each request, and each of its own answers."""

import contextlib
import json
import socket
import threading
import time
import urllib.request
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ValidationError
from ucp_sdk.models.schemas import profile
from ucp_sdk.models.schemas.common.types.error_response import ErrorResponse
from ucp_sdk.models.schemas.shopping import cart, cart_create_request, catalog_search, checkout

Json = dict[str, Any]

VERSION = "2026-08-25"
CAPABILITIES = ["dev.ucp.shopping.catalog.search", "dev.ucp.shopping.cart", "dev.ucp.shopping.checkout"]
HANDLERS = {"example.tea.card": [{"id": "card", "version": VERSION}]}
# With a slash and a question mark, as Shopify's ids have.
ID_SHAPE = "gid://tea/{kind}/{token}?key={key}"

HOME = '<!doctype html><title>Tea</title><h1>Tea</h1><a href="/products/oolong">Oolong</a>'
PRODUCT = """<!doctype html><title>Oolong</title><h1>Oolong</h1><p class="price">€8.50</p>
<script type="application/ld+json">{"@type": "Product", "name": "Oolong", "sku": "OOL-100", "offers":
{"@type": "Offer", "price": "8.50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}}</script>"""


class Refusal(Exception):
    """An answer with an error status."""

    def __init__(self, status: int, code: str) -> None:
        self.status, self.code = status, code


@dataclass
class Shop:
    """Its settings may be changed between recordings."""

    binding: Literal["rest", "mcp"]
    has_home: bool = True
    price: int = 850
    is_available: bool = True
    cart_error: str | None = None
    checkout_needs_token: bool = False

    url: str = ""
    # Every request, as its method, path and body.
    log: list[tuple[str, str, str]] = field(default_factory=list)
    # The operations that were called, and what was wrong with any of them.
    calls: list[str] = field(default_factory=list)
    invalid: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    issued: list[str] = field(default_factory=list)
    open: dict[str, Json] = field(default_factory=dict)

    def profile(self) -> Json:
        service = {"version": VERSION, "transport": self.binding, "endpoint": f"{self.url}/ucp/{self.binding}"}
        entry = {"version": VERSION, "schema": f"https://ucp.dev/{VERSION}/schemas/shopping/schema.json"}
        ucp = {
            "version": VERSION,
            "services": {"dev.ucp.shopping": [service]},
            "capabilities": {name: [entry] for name in CAPABILITIES},
            "payment_handlers": HANDLERS,
        }
        return checked(profile.BusinessSchema, {"ucp": ucp})

    def call(self, tool: str, argument: Any, agent: str, key: str | None) -> Json:
        self.calls.append(tool)
        self.negotiate(agent)
        try:
            if tool != "search_catalog":
                self.keys.append(str(uuid.UUID(key or "")))
            return self.dispatch(tool, argument)
        except (ValidationError, ValueError, KeyError) as error:
            self.invalid.append(f"{tool}: {error!r}")
            raise Refusal(400, "invalid_request") from error

    def negotiate(self, agent: str) -> None:
        if not agent.startswith("http://127.0.0.1:"):
            raise Refusal(424, "profile_unreachable")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(agent, timeout=10) as answer:
            ucp = checked(profile.PlatformSchema, json.load(answer))["ucp"]
        if ucp["version"] != VERSION or set(ucp["capabilities"]) != set(CAPABILITIES):
            raise Refusal(422, "version_unsupported")

    def dispatch(self, tool: str, argument: Any) -> Json:
        match tool:
            case "search_catalog":
                return self.search(catalog_search.SearchRequest.model_validate(argument))
            case "create_cart":
                return self.create_cart(cart_create_request.CartCreateRequest.model_validate(argument))
            case "create_checkout":
                return self.create_checkout(cart_create_request.Checkout.model_validate(argument))
            case "cancel_cart":
                return self.open.pop(argument)
            case "cancel_checkout":
                return self.open.pop(argument) | {"status": "canceled"}
        raise KeyError(tool)

    def search(self, request: catalog_search.SearchRequest) -> Json:
        price = {"amount": self.price, "currency": "EUR"}
        description = {"plain": "Rolled leaves"}
        variant = {
            "id": "oolong-100",
            "sku": "OOL-100",
            "title": "100 g",
            "description": description,
            "price": price,
            "availability": {"available": self.is_available},
        }
        product = {
            "id": "oolong",
            "title": "Oolong",
            "description": description,
            "url": f"{self.url}/products/oolong",
            "price_range": {"min": price, "max": price},
            "variants": [variant],
        }
        products = [product] if (request.query or "").lower() in "oolong" else []
        return checked(catalog_search.SearchResponse, {"ucp": {"version": VERSION}, "products": products})

    def create_cart(self, request: cart_create_request.CartCreateRequest) -> Json:
        if self.cart_error:
            message = {"type": "error", "code": self.cart_error, "content": "None left.", "severity": "unrecoverable"}
            return checked(ErrorResponse, {"ucp": {"version": VERSION, "status": "error"}, "messages": [message]})
        return checked(cart.Cart, self.new_basket("Cart", request.line_items))

    def create_checkout(self, request: cart_create_request.Checkout) -> Json:
        if self.checkout_needs_token:
            raise Refusal(401, "signature_missing")
        if request.cart_id not in self.open:
            raise KeyError(request.cart_id)
        missing = {"type": "error", "code": "missing", "content": "An email is needed.", "severity": "recoverable"}
        basket = self.new_basket("Checkout", request.line_items)
        basket.update(status="incomplete", links=[], messages=[missing])
        return checked(checkout.Checkout, basket)

    def new_basket(self, kind: str, lines: list[Any]) -> Json:
        (line,) = lines
        if (line.item.id, line.quantity) != ("oolong-100", 1):
            raise ValueError(line)
        token, key = uuid.uuid4().hex, uuid.uuid4().hex
        self.issued += [token, key]
        totals = [{"type": name, "amount": self.price} for name in ("subtotal", "total")]
        item = {"id": line.item.id, "title": "Oolong", "price": self.price}
        basket = {
            "ucp": {"version": VERSION, "payment_handlers": HANDLERS},
            "id": ID_SHAPE.format(kind=kind, token=token, key=key),
            "line_items": [{"id": f"line-{len(self.issued)}", "item": item, "quantity": 1, "totals": totals}],
            "currency": "EUR",
            "totals": totals,
            "continue_url": f"https://tea.example/continue/{token}?key={key}",
            "expires_at": f"2099-01-{1 + len(self.issued) % 28:02}T10:{len(self.issued) % 60:02}:00Z",
        }
        self.open[basket["id"]] = basket
        return basket


def checked(model: type[BaseModel], document: Json) -> Json:
    model.model_validate(document)
    return document


def add_pages(app: FastAPI, shop: Shop) -> None:
    @app.get("/")
    def home() -> Response:
        return HTMLResponse(HOME) if shop.has_home else JSONResponse({"detail": "Not Found"}, 404)

    @app.get("/products/oolong")
    def product() -> Response:
        return HTMLResponse(PRODUCT)

    @app.get("/.well-known/ucp")
    def business_profile() -> Response:
        return JSONResponse(shop.profile(), headers={"cache-control": "public, max-age=300"})


def add_rest(app: FastAPI, shop: Shop) -> None:
    def answer(request: Request, tool: str, argument: Any) -> Response:
        shop.keys.append(str(uuid.UUID(request.headers["request-id"])))
        name, _, quoted = request.headers["ucp-agent"].partition("=")
        assert name == "profile"
        try:
            payload = shop.call(tool, argument, json.loads(quoted), request.headers.get("idempotency-key"))
        except Refusal as refusal:
            return JSONResponse({"code": refusal.code, "content": "Not now."}, refusal.status)
        return JSONResponse(payload, 201 if tool.startswith("create") and "id" in payload else 200)

    @app.post("/ucp/rest/catalog/search")
    def search(request: Request, body: Json) -> Response:
        return answer(request, "search_catalog", body)

    @app.post("/ucp/rest/carts")
    def create_cart(request: Request, body: Json) -> Response:
        return answer(request, "create_cart", body)

    @app.post("/ucp/rest/checkout-sessions")
    def create_checkout(request: Request, body: Json) -> Response:
        return answer(request, "create_checkout", body)

    @app.post("/ucp/rest/carts/{id:path}/cancel")
    def cancel_cart(request: Request, id: str) -> Response:
        return answer(request, "cancel_cart", id)

    @app.post("/ucp/rest/checkout-sessions/{id:path}/cancel")
    def cancel_checkout(request: Request, id: str) -> Response:
        return answer(request, "cancel_checkout", id)


def add_mcp(app: FastAPI, shop: Shop) -> None:
    def call_tool(params: Json) -> Json:
        tool, arguments = params["name"], params["arguments"]
        name = "id" if tool.startswith("cancel") else tool.split("_")[1]
        meta = arguments["meta"]
        payload = shop.call(tool, arguments[name], meta["ucp-agent"]["profile"], meta.get("idempotency-key"))
        return {"structuredContent": payload, "content": [{"type": "text", "text": json.dumps(payload)}]}

    @app.post("/ucp/mcp")
    def rpc(message: Json) -> Response:
        if "id" not in message:
            return Response(status_code=202)
        reply = {"jsonrpc": "2.0", "id": message["id"]}
        if message["method"] == "initialize":
            server = {"name": "tea", "version": "1"}
            result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": server}
            return JSONResponse(reply | {"result": result})
        if message["method"] != "tools/call":
            return JSONResponse(reply | {"error": {"code": -32601, "message": "Method not found"}})
        try:
            return JSONResponse(reply | {"result": call_tool(message["params"])})
        except Refusal as refusal:
            code = {400: -32602, 401: -32000}.get(refusal.status, -32001)
            return JSONResponse(
                reply | {"error": {"code": code, "message": "Not now.", "data": {"code": refusal.code}}}
            )


@contextlib.contextmanager
def running(shop: Shop) -> Iterator[Shop]:
    app = FastAPI(openapi_url=None)

    @app.middleware("http")
    async def log(request: Request, call_next: Any) -> Response:
        shop.log.append((request.method, request.url.path, (await request.body()).decode()))
        return await call_next(request)

    add_pages(app, shop)
    (add_rest if shop.binding == "rest" else add_mcp)(app, shop)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        shop.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield shop
        finally:
            server.should_exit = True
            thread.join()
