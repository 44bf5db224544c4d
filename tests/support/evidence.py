"""Made-up tracebacks, logs and deploys for the `evidence` investigator."""

import json
from datetime import UTC, datetime, timedelta

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)

# Each fails in `rate`, called from `quote`. The lines are as each runtime prints them.
TRACEBACKS = {
    "python": """\
Traceback (most recent call last):
  File "/srv/app/shop/quotes.py", line 2, in quote
    return rate(zone_of(postcode))
           ^^^^^^^^^^^^^^^^^^^^^^^
  File "/srv/app/shop/rates.py", line 2, in rate
    return RATES[zone]
KeyError: 'sw'""",
    "javascript": """\
TypeError: Cannot read properties of undefined (reading 'pence')
    at rate (/srv/app/shop/rates.js:2:22)
    at async Shop.quote (file:///srv/app/shop/quotes.js:2:10)
    at Array.map (<anonymous>)""",
    "java": """\
java.lang.NullPointerException: Cannot read field "pence"
\tat shop.Rates.rate(Rates.java:2)
\tat app//shop.Quotes.quote(Quotes.java:2)
\t... 12 more""",
    "go": """\
panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x47a1b2]

goroutine 7 [running]:
example.com/shop.rate({0xc000012345, 0x2})
\t/srv/app/shop/rates.go:2 +0x1d
example.com/shop.(*Shop).quote(...)
\t/srv/app/shop/quotes.go:2""",
    "ruby": """\
/srv/app/shop/rates.rb:2:in 'Rates#rate': undefined method 'pence' for nil (NoMethodError)
\tfrom /srv/app/shop/quotes.rb:2:in `quote'""",
}


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def stamp(minutes):
    return f"{at(minutes):%Y-%m-%dT%H:%M:%SZ}"


def _plain(minutes, level, text):
    return f"{at(minutes):%Y-%m-%d %H:%M:%S}.000 {level:>5} {text}"


def _json(minutes, level, text):
    message, _, trace = text.partition("\n")
    return json.dumps({"ts": stamp(minutes), "level": level, "stack": trace, "msg": message})


def _syslog(minutes, level, text):
    prefix = f"{at(minutes):%b %d %H:%M:%S} web-1 shop[42]:"
    return "\n".join(f"{prefix} {line}" for line in f"{level} {text}".split("\n"))


def _docker(minutes, level, text):
    lines = f"{level} {text}".split("\n")
    return "\n".join(json.dumps({"log": f"{line}\n", "time": stamp(minutes)}) for line in lines)


def _kubernetes(minutes, level, text):
    return "\n".join(f"{stamp(minutes)} stderr F {line}" for line in f"{level} {text}".split("\n"))


STYLES = {
    "plain": _plain,
    "json": _json,
    "syslog": _syslog,
    "docker": _docker,
    "kubernetes": _kubernetes,
}


def log(trouble=None, *, level="ERROR", style="plain", minutes=range(0, 20, 2)):
    """Two hours of traffic with an error that was always there, and `trouble` from noon."""
    entries = [(n, "INFO", f"served request {n + 200} in {n % 7} ms") for n in range(-100, 20)]
    entries += [(n, "ERROR", "avatar cache: connection refused") for n in range(-97, 20, 13)]
    entries += [(n, level, trouble) for n in minutes if trouble]
    return "".join(f"{STYLES[style](*entry)}\n" for entry in sorted(entries))


def deploys(minutes=-5, before="v1", revision="v2"):
    return f"{stamp(-20_000)} deployed {before}\n{stamp(minutes)} deployed {revision}\n"


ALERT = f"[FIRING] Too many requests go wrong\nstarted: {stamp(6)}\n"
