"""The server that HTTP contenders post to."""

import sys

from aiohttp import web


async def handle(request):
    await request.read()
    return web.Response(status=204)


app = web.Application()
app.router.add_post("/", handle)
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), access_log=None)
