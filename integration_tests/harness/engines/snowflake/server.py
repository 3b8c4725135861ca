"""fakesnow's server on loopback, with logins and statements routed to the emulator."""

import gzip
import json
import socket
import threading
import time
import traceback
import uuid
from contextlib import contextmanager

import uvicorn
from fakesnow.expr import normalise_ident
from fakesnow.server import routes, to_token
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse
from starlette.routing import Route

from .errors import SqlError
from .results import on_the_wire
from .session import Session
from .statements import execute

CLIENT_SETTINGS = {
    "AUTOCOMMIT": True,
    "CLIENT_TELEMETRY_ENABLED": False,
    "CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False,
    "CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY": 3600,
}


def parameters(session):
    settings = {**CLIENT_SETTINGS, "TIMEZONE": session.parameters["timezone"]}
    return [{"name": name, "value": value} for name, value in settings.items()]


def session_of(account, request):
    if session := account.sessions.get(int(to_token(request))):
        return session
    raise SqlError("The connection is closed.", 250002, "08003")


def log_in(account, request, body):
    place = [request.query_params.get(name, "") for name in ("databaseName", "schemaName")]
    given = {name.lower(): value for name, value in body["data"]["SESSION_PARAMETERS"].items()}
    kept = {name: given[name] for name in ("timezone", "query_tag") if name in given}
    session = Session(account, *map(normalise_ident, place), kept)
    session.is_dbts = body["data"]["CLIENT_ENVIRONMENT"]["APPLICATION"] == "dbt"
    return {
        "token": str(session.id),
        "masterToken": str(session.id),
        "sessionId": session.id,
        "parameters": parameters(session),
        "sessionInfo": {"databaseName": session.database, "schemaName": session.schema},
    }


def query(account, request, body):
    session = session_of(account, request)
    data = on_the_wire(execute(session, body["sqlText"]))
    return {**data, "queryId": str(uuid.uuid4()), "parameters": parameters(session)}


def log_out(account, request, _body):
    if request.query_params.get("delete"):
        session_of(account, request).close()


def route(path, handler, account):
    async def respond(request):
        body = await request.body()
        if body and request.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        try:
            data = await run_in_threadpool(handler, account, request, json.loads(body or "{}"))
            return JSONResponse({"success": True, "data": data})
        except SqlError as refusal:
            error = refusal
        except Exception:  # The connector would retry a server error for minutes.
            error = SqlError(f"The emulator itself failed:\n{traceback.format_exc()}", 603, "XX000")
        failure = {"code": f"{error.code:06d}", "message": str(error), "data": {"sqlState": error.state}}
        return JSONResponse({"success": False, **failure})

    return Route(path, respond, methods=["POST"])


@contextmanager
def serve(account):
    """Yields the port."""
    ours = {"/session/v1/login-request": log_in, "/queries/v1/query-request": query, "/session": log_out}
    ours["/session/heartbeat"] = lambda *_: None
    app = Starlette(routes=[*(route(path, ours[path], account) for path in ours), *routes])
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", timeout_keep_alive=600)
    server = uvicorn.Server(config)
    # asyncio turns off Nagle's delay, 40 ms a statement, only on a socket that names its protocol.
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise RuntimeError("The Snowflake emulator did not start.")
            time.sleep(0.005)
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join(5)
