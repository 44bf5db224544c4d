"""The phrases by which systems and people report each kind of trouble."""

import re
from typing import NamedTuple


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


class Fault(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    certain: bool
    """False where a code change can bring it about too, as a leak exhausts memory."""
    remote: bool = False
    """It lies at the other end of a connection, which may be a vendor's."""


FAULTS = [
    Fault(
        "a full or failing disk",
        _any(
            r"no space left|ENOSPC|EDQUOT|EROFS|\bEIO\b|disk (?:is )?(?:full|quota)|disk.?pressure"
            r"|read-only file ?system|input/output error|I/O error, dev|stale (?:nfs )?file handle"
            r"|not enough space|flood.stage|\b(?:99|100)% +/|out of (?:disk|inodes)"
            r"|could not extend file|SQLSTATE\W{1,3}53100|table \S+ is full|insufficient storage"
        ),
        certain=True,
    ),
    Fault(
        "failing DNS",
        _any(
            r"ENOTFOUND|EAI_AGAIN|NXDOMAIN|SERVFAIL|getaddrinfo|gaierror|name ?resolution"
            r"|name or service not known|no such host|UnknownHost|server misbehaving"
            r"|(?:not|n't|to) resolve (?:host|'|\S+\.\w)|lookup \S+ on \S+:53|nodename nor servname"
        ),
        certain=True,
    ),
    Fault(
        "an expired certificate or a wrong clock",
        _any(
            r"cert\w*[ _](?:has[ _]|is[ _])?(?:expired|not[ _]yet[ _]valid)|CertificateExpired"
            r"|expired cert|clock (?:skew|drift)|TimeTooSkewed"
        ),
        certain=True,
        remote=True,
    ),
    Fault(
        "a failing host or network",
        _any(
            r"no route to host|network is unreachable|E(?:HOST|NET)UNREACH|node ?not ?ready"
            r"|link (?:is )?down|packet loss|conntrack.{0,20}full|hardware error|preempted"
            r"|spot (?:instance )?(?:interrupt|terminat)|node \S+ .{0,20}NotReady"
        ),
        certain=True,
    ),
    Fault(
        "a database or broker that is down",
        _any(
            r"database system is (?:shutting|starting|in recovery)|administrator command|fail.?over"
            r"|read.only (?:replica|transaction)|server has gone away|CLUSTERDOWN|MISCONF"
            r"|replica(?:tion)? lag|no brokers? available|leader not available|OOM command not"
        ),
        certain=True,
    ),
    Fault(
        "a service that cannot be reached",
        _any(r"connection ?refused|ECONNREFUSED|(?:could not|failed to|unable to|can't) connect"),
        certain=True,
        remote=True,
    ),
    Fault(
        "exhausted memory, connections or handles",
        _any(
            r"out ?of ?memory|oom.?kill|cannot allocate memory|\bMemoryError|ENOMEM|EMFILE|evicted"
            r"|too many (?:open files|connections|clients)|connection slots|memory.?pressure"
            r"|pool.{0,30}(?:exhausted|timeout|timed out|limit)|exit\D{1,12}137\b|cpu throttl"
        ),
        certain=False,
    ),
    Fault(
        "a dependency that times out or fails",
        _any(
            r"timed? ?out\b(?![=:] ?\d)|Timeout(?:Error|Exception)|ETIMEDOUT|ECONNRESET"
            r"|deadline exceeded|connection (?:reset|aborted)|socket hang up|bad gateway"
            r"|unavailable|too many requests|rate.?limit|overloaded|circuit.{0,10}open"
            r"|(?:status|code|HTTP|returned|responded|answered|->)\D{0,12}\b(?:50[234]|52\d|429)\b"
            r"|\b5\d\d (?:server error|from)|(?:returned|responded|answered)\D{0,12}500\b"
            r"|https?://\S{1,200} .{0,60}(?<![\w.:/-])(?:5[02]\d|429)\b(?! ?(?:ms|bytes)|[.:]\d)"
        ),
        certain=False,
        remote=True,
    ),
]

PUBLIC_HOST = _any(
    r"(?<![\w@/.-])(?:https?://)?(?![\w.-]*\b(?:internal|local|svc|corp|lan|cluster)\b)"
    r"(?:[a-z0-9-]{1,63}\.){1,5}(?:com|net|io|org|co|dev|ai|cloud|eu|example|test)(?![\w-]|\.\w)"
)
ADDRESS = _any(r"(?<![\w./-])(?:[\w-]{1,63}(?:\.[\w-]{1,63}){2,8}|[a-z][\w.-]{1,99}:\d{2,5})\b")
VENDOR = _any(
    r"vendor|provider|third.party|partner|supplier|carrier|acquirer|\bpsp\b|status ?page|\bexternal"
    r"|stripe|twilio|sendgrid|mailgun|paypal|adyen|braintree|auth0|okta|cloudflare|salesforce"
)
OUTAGE = _any(
    r"outage|degraded|elevated (?:\w+ ){0,2}(?:error|latenc|5)|disruption|investigating"
    r"|increased (?:\w+ ){0,2}(?:error|latenc)|(?:is|are|was) down|incident on"
)
BUG = _any(
    r"\b(?:Type|Attribute|Key|Index|Name|UnboundLocal|Reference|Range|Assertion|ZeroDivision"
    r"|Recursion|Import|NoMethod|Argument|Frozen|StackOverflow|NoSuchMethod)Error"
    r"|(?:NullPointer|ClassCast|OutOfBounds|IllegalState|ConcurrentModification)Exception"
    r"|\bpanic\b|nil pointer|is not a function|of undefined|undefined method"
)
RUNTIME_WORDING = _any(
    BUG.pattern,
    r"NoneType|object (?:has no attribute|is not \w+)|cannot read propert\w+|runtime error",
    r"unhandled|uncaught|invalid memory address|for an instance of|most recent call last",
)
"""How a language words its errors, which says nothing about the code that failed."""
BAD_SETTING = _any(
    r"(?:missing|invalid|unknown|required|bad|unset|wrong) (?:\w+ ){0,2}"
    r"(?:config|setting|env(?:ironment)? ?var|api.?key|credential|secret)"
    r"|(?-i:\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b)\W{0,3}(?:is |must )(?:not |be |unset|missing|req|empty)"
    r"|(?-i:KeyError: '[A-Z]+(?:_[A-Z0-9]+)+')|ImproperlyConfigured|Config\w*(?:Error|Exception)"
    r"|misconfigur|authentication failed|access ?denied|permission denied|EACCES"
    r"|(?<!session )(?:key|token|credentials?|password) (?:has |is |was )?(?:expired|revoked)"
)
BAD_DATA = _any(
    r"malformed|corrupt|truncated|poison|dead.?letter|\bdlq\b|quarantin|checksum|Decode(?:r)?Error"
    r"|can't decode|invalid (?:byte|utf|literal|json|date|character|input syntax|row|record)"
    r"|unexpected (?:token|end of|character|eof)|bad (?:row|record)"
    r"|(?:Parse|Parsing|Validation|Integrity)(?:Error|Exc)"
    r"|NumberFormat|violates .{0,20}constraint|duplicate (?:key|entry)|could not convert|unmarshal"
    r"|(?:missing|unexpected|unknown) (?:required )?(?:column|field|header)|not a valid"
    r"|does not match format|expected \d+ (?:columns|fields)|schema (?:mismatch|validation)"
)
RECORD = _any(
    r"\b(?:row|record|offset|column|feed|upload|batch|payload|backfill|import)s?\b"
    r"|\.(?:csv|tsv|xlsx?|xml|jsonl?|parquet|avro)\b"
)
DATA_CHANGE = _any(
    r"backfill|bulk (?:import|load|update)|manual(?:ly)? (?:sql|update|edit|insert)|by hand"
    r"|\bUPDATE \w+ SET\b|\bINSERT INTO\b|\bDELETE FROM\b|new (?:\w+ ){0,2}(?:feed|export|format)"
    r"|re-?(?:exported|uploaded)|(?:imported|uploaded|loaded) \S+\.(?:csv|xlsx?|json)"
)
SETTING_CHANGE = _any(
    r"(?:config|setting|flag|secret|variable|\benv\b|credential|password|\bkey\b|toggle|parameter"
    r"|(?-i:\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b)).{0,80}"
    r"(?:chang|updat|\bset\b|rotat|enabl|disabl|appl(?:y|ied)|edit|remov|flip|patch|->|→|=>)",
    r"(?:chang|updat|\bset\b|rotat|enabl|disabl|appl(?:y|ied)|edit|remov|flip|patch|lower|rais).{0,60}"
    r"(?:config|setting|flag|secret|variable|\benv\b|credential|password|\bkey\b"
    r"|(?-i:\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b))",
    r"\(was [^)]{1,200}\)",
)
PLANNED = _any(
    r"maintenance|(?:planned|scheduled) (?:\w+ ){0,2}(?:downtime|work|outage|restart|reboot|upgrade"
    r"|failover|patching)|change window|load test|game ?day|\bdrill\b"
)
UNDER_WAY = _any(r"\b(?:now|today|tonight|during|ongoing|in progress|under ?way|started|window)\b")
FALSE_ALARM = _any(
    r"false (?:alarm|positive)|test (?:alert|page|notification)|this is (?:only )?a test"
    r"|(?:threshold|alert rule|monitor).{0,40}(?:lowered|changed|edited|typo)|decommission"
)
DOUBT = _any(
    r"\?(?:\s|$)|\b(?:no|not|nothing|nobody|none|never|maybe|perhaps|might|ruled out|unrelated"
    r"|unchanged|cancell?ed|postponed|operational|green|healthy|fine|normal)\b|n't\b"
)
LOST_EVIDENCE = _any(
    r"/dev/null|(?:logs?|output|stderr|lines|messages|traces?) (?:\w+ ){0,3}"
    r"(?:lost|missing|discarded|dropped|rotated|unavailable|suppressed|expired|gone|disabled)"
    r"|no (?:\w+ )?(?:logs|stack ?trace|traceback|output)"
    r"|not (?:captured|retained|collected|shipped)"
)
