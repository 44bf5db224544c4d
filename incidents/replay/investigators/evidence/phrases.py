"""Regular expressions for how systems and people report each kind of trouble."""

import re
from typing import NamedTuple


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


class Fault(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    certain: bool
    """False if a code change can also cause it, as a leak exhausts memory."""
    remote: bool = False
    """The fault is at the other end of a connection, so it may be a vendor's."""


FAULTS = [
    Fault(
        "a full or failing disk",
        _any(
            r"no space left|ENOSPC|EDQUOT|EROFS|\bEIO\b|disk (?:is )?(?:full|quota)|disk.?pressure"
            r"|read-only file ?system|input/output error|I/O error, dev|stale (?:nfs )?file handle"
            r"|not enough space|flood.stage|allow.delete|\b(?:99|100)% +/|out of (?:disk|inodes)"
            r"|errno\W{1,2}28\b"
            r"|(?:volume|partition|file ?system|storage) (?:\S+ ){0,2}(?:full|100%)"
            r"|nfs: server \S+ not responding|EXT4-fs error"
            r"|(?:disk|volume)\S* .{0,20}\b100(?:\.0)? ?%"
            r"|could not extend file|SQLSTATE\W{1,3}53100|table \S+ is full|insufficient storage"
        ),
        certain=True,
    ),
    Fault(
        "failing DNS",
        _any(
            r"ENOTFOUND|EAI_AGAIN|NXDOMAIN|SERVFAIL|getaddrinfo|gaierror|name ?resolution"
            r"|name or service not known|no such host|UnknownHost|server misbehaving"
            r"|UnresolvedAddress|\bDNS\w* ?(?:\w+ )?(?:error|fail|time|unreach)|:53: "
            r"|(?:not|n't|to) resolve (?:host|'|\S+\.\w)|lookup \S+ on \S+:53|nodename nor servname"
        ),
        certain=True,
    ),
    Fault(
        "an expired or untrusted certificate",
        _any(
            r"cert\w*[ _](?:has[ _]|is[ _])?(?:expired|not[ _]yet[ _]valid)|CertificateExpired"
            r"|PKIX path|certificate.verify.failed|\bx509: |expired cert"
        ),
        certain=True,
        remote=True,
    ),
    Fault(
        "a wrong clock",
        _any(r"clock (?:\w+ )?(?:skew|drift|wrong|jumped|stepped)|TimeTooSkewed"),
        certain=True,
    ),
    Fault(
        "a failing host or network",
        _any(
            r"no route to host|network is unreachable|E(?:HOST|NET)UNREACH|node ?not ?ready"
            r"|link (?:is )?down|packet loss|conntrack.{0,20}full|hardware error|preempted"
            r"|SystemOOM|node was low on|kernel panic|network partition|EADDRNOTAVAIL"
            r"|spot (?:instance )?(?:interrupt|terminat)|node \S+ .{0,20}NotReady"
        ),
        certain=True,
    ),
    Fault(
        "a database or broker that is down",
        _any(
            r"database system is (?:shutting|starting|in recovery)|administrator command|fail.?over"
            r"|read.only (?:replica|transaction)|server has gone away|CLUSTERDOWN|MISCONF"
            r"|no (?:primary|leader)\b|NotLeader|not enough replicas|lost quorum|dataset in memory"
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
            r"|service not available|Connection(?:Error|Exception|Failed)"
            r"|connection (?:lost|closed by)"
            r"|throttl|quota exceeded|no healthy upstream|handshake fail"
            r"|(?:status|code|HTTP|returned|responded|answered|->)\D{0,12}\b(?:50[234]|52\d|429)\b"
            r"|\b5\d\d (?:server error|from)|(?:returned|responded|answered)\D{0,12}500\b"
            r"|https?://\S{1,200} .{0,60}(?<![\w.:/-])(?:5[02]\d|429)\b(?! ?(?:ms|bytes)|[.:]\d)"
        ),
        certain=False,
        remote=True,
    ),
    Fault(
        "a failing connection or store",
        _any(
            r"\b(?:connect(?:ion)?s?|socket|upstream|broker|replica|shard|cluster|pool)[\W_].{0,40}"
            r"(?:clos|lost|terminat|fail|error|dropp|broken|block|in use|down\b|exception)",
            r"(?:clos|lost|terminat|dropp|broken|obtain|acquir)\w* (?:\w+ )?(?:connection|pipe)",
            r"Operational(?:Error|Exc)|(?:Socket|Network|Redis|Kafka|Mongo|AMQP)\w*(?:Error|Exc)",
        ),
        certain=False,
        remote=True,
    ),
]
PLATFORM = _any(
    r"postgres|mysql|maria|mongo|redis|kafka|rabbit|broker|elastic|etcd|zookeeper|dns|kern|dmesg"
    r"|kubelet|chrony|ntp|nfs|(?<![a-z])(?:db|pg|database)(?![a-z])"
)
"""File names of the logs of databases, brokers and hosts."""

PUBLIC_HOST = _any(
    r"(?<![\w@/.-])(?:https?://)?(?![\w.-]*\b(?:internal|local|svc|corp|lan|cluster)\b)"
    r"(?:[a-z0-9-]{1,63}\.){1,5}(?:com|net|io|org|co|dev|ai|cloud|eu|example|test)(?![\w-]|\.\w)"
)
ADDRESS = _any(r"(?<![\w./-])(?:[\w-]{1,63}(?:\.[\w-]{1,63}){2,8}|[a-z][\w.-]{1,99}:\d{2,5})\b")
VENDOR = _any(
    r"vendor|provider|third.party|partner|supplier|carrier|acquirer|\bpsp\b|status ?page|\bexternal"
    r"|payments?.(?:gateway|processor)|their (?:side|end|api)"
    r"|stripe|twilio|sendgrid|mailgun|paypal|adyen|braintree|auth0|okta|cloudflare|salesforce"
)
OUTAGE = _any(
    r"outage|degraded|elevated (?:\w+ ){0,2}(?:error|latenc|5)|disruption|investigating"
    r"|increased (?:\w+ ){0,2}(?:error|latenc)|(?:is|are|was) down|incident on"
    r"|interruption|\bidentified\W+[-:]"
    r"|experiencing (?:\w+ ){0,2}(?:delay|problem|issue|error|diffic)"
    r"|(?:seeing|having) (?:\w+ ){0,2}(?:delays|problems|issues|an incident)"
    r"|working on a fix|impact=(?:major|critical)"
    r"|on their (?:side|end)|status=(?:identified|monitoring)"
)
RESOLVED = _any(r"\bresolved\b")
NOTICE_FILE = _any(r"status|health|notice|inbox|mail|\.(?:eml|rss|atom)$")
"""File names of status pages, feeds and mail."""
OUR_OWN = _any(r"\b(?:our|internal|postgres\w*|mysql|redis|kafka|rabbit\w*|database|cluster)\b")
REGRESSION = _any(
    r"\b(?:worked|passed|accepted|parsed|rendered|fine|correct)\b.{0,30}\b(?:yesterday|before|until"
    r"|last week)|used to\b|(?:since|after) (?:the |today's )?(?:deploy|release|rollout|upgrade)"
    r"|roll(?:ed|ing)? ?back.{0,30}(?:fix|help|cure|stopp)"
    r"|(?:previous|old) (?:version|release|build)"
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
"""A runtime's stock error wording. It is left out of the search for the file at fault."""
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
    r"|(?:not be|to|cannot|could not) (?:deseriali[sz]e|decode)|Serializ\w+(?:Error|Exc)"
    r"|not a number"
    r"|wrong number of (?:fields|columns)|(?:file|feed|export) (?:is|was) (?:empty|cut)|mojibake"
    r"|(?:Parse|Parsing|Validation|Integrity)(?:Error|Exc)"
    r"|NumberFormat|violates .{0,20}constraint|duplicate (?:key|entry)|could not convert|unmarshal"
    r"|(?:missing|unexpected|unknown) (?:required )?(?:column|field|header)|not a valid"
    r"|does not match format|expected \d+ (?:columns|fields)|schema (?:mismatch|validation)"
)
RECORD = _any(
    r"\b(?:row|record|offset|column|feed|upload|batch|payload|backfill|import)s?\b"
    r"|\.(?:csv|tsv|xlsx?|xml|jsonl?|parquet|avro)\b"
)
INPUT = _any(
    r"\b(?:row|record|offset|line|message|order|upload|document|batch|event|item)\w*\W{1,3}"
    r"[a-z_-]{0,9}\d{4,}|[\w-]{1,99}\.(?:csv|tsv|xlsx?|parquet|avro|zip|gz)\b"
)
"""The id of a record, or the name of a data file."""
DATA_CHANGE = _any(
    r"backfill|bulk (?:import|load|update)|manual(?:ly)? (?:sql|update|edit|insert)"
    r"|(?:edit|updat|insert)\w* .{0,30}by hand|sent (?:\w+ ){0,2}(?:bad|broken|wrong|empty)"
    r"|\bUPDATE \w+ SET\b|\b(?:ran|executed)\b.{0,40}(?:INSERT INTO|DELETE FROM)"
    r"|new (?:\w+ ){0,2}(?:feed|export|format)"
    r"|re-?(?:exported|uploaded)|(?:imported|uploaded|loaded) \S+\.(?:csv|xlsx?|json)"
    r"|(?:changed|switched|migrated) (?:their|its) |one.off (?:script|job|sql)"
    r"|\d rows (?:upd|ins|del)"
)
ONE_SOURCE = _any(r"only one\b|only (?:partner|supplier|tenant)\b|the same (?:record|row|upload)\b")
SETTING_CHANGE = _any(
    r"(?:config|setting|flag|secret|variable|\benv\b|credential|password|\bkey\b|toggle|parameter"
    r"|(?-i:\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b)).{0,80}"
    r"(?:chang|updat|\bset\b|rotat|enabl|disabl|appl(?:y|ied)|edit|remov|flip|patch|->|→|=>)",
    r"(?:chang|updat|\bset\b|rotat|enabl|disabl|appl(?:y|ied)|edit|remov|flip|patch|lower|rais"
    r"|push).{0,60}"
    r"(?:config|setting|flag|secret|variable|\benv\b|credential|password|\bkey\b"
    r"|(?-i:\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b))",
    r"\(was [^)]{1,200}\)|--set \S+=|\b(?:switched|changed|set|lowered|raised) (?:\S+ ){1,4}to \S",
)
PLANNED = _any(
    r"maintenance|(?:planned|scheduled) (?:\w+ ){0,2}(?:downtime|works?\b|outage|restart|reboot"
    r"|upgrade|failover|patching)|change window|load test|game ?day|\bdrill\b|\(planned\)"
    r"|as announced|(?:expect|ignore) (?:\w+ )?(?:alerts|pages|errors)"
)
WORK = _any(
    r"planned|scheduled|upgrad|patching|migrat|reboot|fail.?over|switchover|resiz|downtime|offline"
    r"|\ba window|tak\w+ .{0,40}down|\bCHG-?\d"
)
CALENDAR = _any(r"maint|calendar|schedule|window|\.ics$")
AFTERMATH = _any(r"\b(?:since|after|errors?|fail\w*|logs?|5xx|spikes?|slow\w*)\b")
"""Words that mark a note as a report of trouble, and not a notice of work."""
OTHER_DAY = _any(r"\b(?:next|last) (?:week|month|\w+day)|tomorrow|yesterday")
CALLED_OFF = _any(r"cancell?ed|postponed|called off")
UNDER_WAY = _any(r"\b(?:now|today|tonight|during|ongoing|in progress|under ?way|started|window)\b")
FALSE_ALARM = _any(
    r"false (?:alarm|positive)|test (?:alert|page|notification)|this is (?:only )?a test"
    r"|(?:threshold|alert rule|monitor).{0,40}(?:lowered|changed|edited|typo)|decommission"
    r"|(?:retired|removed).{0,60}(?:monitor|inventory)|stale (?:alert|check|target)"
    r"|(?:lowered|changed|edited).{0,40}(?:alert rule|threshold \S+ ->)"
)
DOUBT = _any(r"\?(?:\s|$)|\b(?:maybe|perhaps|might|ruled out|unrelated|cancell?ed|postponed)\b")
"""Cancels a match anywhere in its sentence."""
DENIAL = _any(
    r"\b(?:no|not|nothing|nobody|none|never|unchanged|operational|green|healthy|fine|normal)\b"
    r"|n't\b"
)
"""Cancels a match in its own clause only."""
LOST_EVIDENCE = _any(
    r"/dev/null|output (?:\w+ ){0,3}(?:discarded|suppressed)"
    r"|\b(?:logs?|stderr|traces?) (?:\w+ ){0,3}"
    r"(?:lost|missing|discarded|dropped|rotated|unavailable|suppressed|expired|gone|disabled)"
    r"|\bno (?:\w+ )?(?:logs|metrics|details|request id)|\b(?:was|were|are) sampled"
    r"|not (?:captured|retained|collected|shipped)|logs were not"
    r"|(?:not|n't|unable to) (?:be )?repro"
    r"|swallows? (?:the )?(?:exception|error)|(?:recovered|resolved|cleared) (?:by|on) its"
)


def states(phrase: re.Pattern[str], text: str) -> bool:
    """Whether `text` asserts `phrase`. A denial or a question does not count."""
    for sentence in re.split(r"(?<=[.?;])\s+|\n", text) if phrase.search(text) else ():
        found = phrase.search(sentence)
        if found and not DOUBT.search(_unquoted(sentence)):
            before = re.split(r"[,(]| - | but ", sentence[: found.start()])[-1]
            after = re.split(r"[,(]| - | but | will ", sentence[found.end() :])[0]
            if not DENIAL.search(_unquoted(f"{before} {after}")):
                return True
    return False


def _unquoted(text: str) -> str:
    return re.sub(r'"[^"]*"', "", text)
