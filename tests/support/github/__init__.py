"""A stand-in for GitHub: a real HTTP server on loopback, with a made-up world behind it.

    def test_it(github):
        api = github.team().repository()
        pull = api.pull(1)
        pull.comment(github.bot("lint"), "text").react(github.user("ann"), "+1")

`world.py` holds the things, and `server.py` the tokens, faults and request log. Any module in
this folder is loaded, and can add REST routes (`@route`, as in `rest.py`) or GraphQL types and
fields (`add_schema` and `@resolver`, as in `pull_schema.py`).
"""

import pkgutil
from importlib import import_module

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
