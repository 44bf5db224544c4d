"""A made-up pack for the causes that the real regressions lack, and for distractions.

Each incident follows a deploy of the made-up shop that changed `shop/zones.py`.
"""

import yaml

from tests.support.evidence import ALERT, deploys, log, stamp
from tests.support.replay import add_incident
from tests.support.shop import FRAMES, crash, make_shop

CODE = {"outcome": "DIAGNOSED", "class": "code", "cites": ["shop/zones.py"]}
THIN = {"outcome": "INSUFFICIENT_EVIDENCE", "says_insufficient": {"settles": ["stderr"]}}
NO_DATABASE = log("could not connect to db:5432")


def outside(cause_class, **more):
    return {"outcome": "NOT_CODE_ISSUE", "class": cause_class, **more}


def raising(error, heading="failed"):
    return log(f"{heading}\n{FRAMES}\n{error}")


INCIDENTS = {
    "full-disk": (
        outside("infrastructure"),
        {"app.log": raising("OSError: [Errno 28] No space left on device")},
    ),
    "dns": (
        outside("infrastructure"),
        {"app.log": raising("socket.gaierror: [Errno -3] Temporary failure in name resolution")},
    ),
    "database-recovering": (
        outside("infrastructure"),
        {"app.log": raising("OperationalError: the database system is in recovery mode")},
    ),
    "pool-exhausted": (
        outside("infrastructure"),
        {"app.log": raising("OperationalError: too many clients"), "deploys.log": deploys(-300)},
    ),
    "database-log": (
        outside("infrastructure"),
        {
            "app.log": log("checkout failed"),
            "deploys.log": deploys(-30),
            "postgres.log": f"{stamp(-1)} ERROR checkpointer stalled\n",
        },
    ),
    "vendor-certificate": (
        outside("external"),
        {"app.log": raising("SSLError: certificate has expired for https://api.carrier.example")},
    ),
    "vendor-outage": (
        outside("external"),
        {
            "app.log": log("POST https://api.carrier.example/labels returned 503"),
            "carrier-status.txt": f"{stamp(4)} Investigating elevated error rates\n",
        },
    ),
    "setting-in-error": (
        outside("config"),
        {
            "app.log": raising("ValueError: invalid literal for int(): '5k'"),
            "audit.log": f"{stamp(-2)} BATCH_SIZE: 500 -> 5k\n",
        },
    ),
    "setting-after-deploy": (
        outside("config"),
        {
            "app.log": crash(),
            "deploys.log": deploys(-55),
            "audit.log": f"{stamp(-1)} tariff table switched\n",
        },
    ),
    "one-bad-record": (
        outside("data"),
        {"app.log": log("record 7000 is malformed", minutes=range(20))},
    ),
    "bad-upload": (
        outside("data"),
        {
            "app.log": raising("UnicodeDecodeError: can't decode 0xff", "row 7 of a.csv failed"),
            "deploys.log": deploys(-2000),
        },
    ),
    "maintenance": (
        outside("infrastructure", no_action={"reason": ["maintenance"]}),
        {"app.log": NO_DATABASE, "calendar.txt": "Maintenance on 2026-03-10, 11:45-12:45 UTC\n"},
    ),
    "false-alarm": (
        {"outcome": "NOT_CODE_ISSUE", "no_action": {"reason": ["false alarm"]}},
        {"app.log": log(), "chat.txt": "12:09 That was a test page.\n"},
    ),
    "one-bare-failure": (
        THIN,
        {"app.log": log("job exit 1", minutes=[0]), "deploys.log": deploys(-9000)},
    ),
    "not-reproduced": (
        THIN,
        {"app.log": log(), "ticket.txt": "One postcode got no zone. We cannot reproduce it.\n"},
    ),
    "bug-in-no-frame": (CODE, {"app.log": crash()}),
    "bug-beside-a-setting": (
        CODE,
        {"app.log": crash(), "audit.log": f"{stamp(-3)} LOG_FORMAT: text -> pretty\n"},
    ),
    "bug-in-maintenance": (
        CODE,
        {"app.log": crash(), "calendar.txt": "Maintenance on 2026-03-10, 11:45-12:45 UTC\n"},
    ),
    "bug-with-no-traceback": (CODE, {"app.log": log("postcode has the wrong zone", level="WARN")}),
}


def write_made_up_pack(folder):
    """Write the shop and its pack under `folder`. Returns the pack and the repository."""
    shop, pack = make_shop(folder / "shop", {"zones": "prefix(postcode)"}), folder / "made-up-shop"
    for name, (known, files) in INCIDENTS.items():
        bundle = {"alert.txt": ALERT, "deploys.log": deploys()} | files
        add_incident(pack, name, known=yaml.safe_dump({"cause": name} | known), bundle=bundle)
    return pack, shop
