"""The shapes of credentials, e-mail addresses and IP addresses, as regular expressions.

Each masks its last group. Every repeat is bounded or anchored, so time is linear in the text.
"""

import re

# Any `*_KEY` or `*Key`, except the few that name a database's or a cache's key.
_KEY = (
    r"(?:(?<=[a-z0-9][_.-])(?<!primary.)(?<!foreign.)(?<!cache.)(?<!sort.)key"
    r"|(?-i:(?<=[a-z])(?<!primary)(?<!foreign)(?<!cache)(?<!sort)Key|\bKEY))"
)
# Match `pass` only in a name: alone, it is also a Python keyword and a test result.
_PASS = r"(?:_pass|(?<=[\"'.])pass|(?<=db)pass|\bpass(?==)|(?-i:(?<=[a-z])Pass))"
# What may end a name: `password2`, or the `_PROD` of a variable, but not `_TTL` and its like.
_SUFFIX = (
    r"(?:_?\d{1,2}|_(?:hash|digest|confirmation)|(?-i:(?<=[A-Z])(?:_(?!"
    r"(?:ID|NAME|TYPE|FILE|PATH|DIR|UR[IL]|TTL|TIMEOUT|SECONDS|LENGTH|LIMIT|ENABLED|ERROR)\b"
    r")[A-Z0-9]{1,20}+){1,3}))?"
)
_NAME = (
    rf"(?:pass(?:words?|wd|phrase|code)|{_PASS}|_pw|pwd|secret|token|credentials?"
    r"|(?:api|access|private|secret|account|signing|encryption)[_-]?key(?:s|_base)?"
    rf"|{_KEY}|sess(?:ion)?[_-]?id|(?<![a-z])sid){_SUFFIX}"
)
_QUOTE = r"\\?[\"']"
_OPENING = rf"(?P<q>{_QUOTE})?"
_UNTIL_CLOSED = r"(?:\\.|.)*?(?=(?P=q)|[\r\n]|\Z)"
# A quoted value may be wrapped: `["x"]`, `b'x'` or `SecretStr('x')`.
_WRAPPER = rf"(?:(?:\[|[bu]|\w{{1,20}}\()(?={_QUOTE}))?"
_BRACED = r"\{[^{}\"\r\n]{1,200}\}(?![^\s;\"'])"
_VALUE = rf"{_WRAPPER}{_OPENING}((?(q){_UNTIL_CLOSED}|(?:{_BRACED}|[^\s\"',;&=][^\s\"',;&]*)))"
_SHELL_WORD = rf"{_OPENING}((?(q){_UNTIL_CLOSED}|[^\s\"'-]\S*))"
# A command line may be printed as a list of quoted words, or go on after a backslash.
_NEXT_WORD = rf"(?: |{_QUOTE}, ?(?={_QUOTE}))"
_OPTIONS = r"(?:[ \\\"'](?:\\\r?\n|[^\r\n]){0,300}?)?[ \"']"
# To the end of the line, or of the JSON string that the line is quoted in.
_REST = r"[^\s\"'=](?:(?!\\?\"[,}\]]|\\?\"$)[^\r\n])*"
_SETTING = rf"[\w.:-]{{0,80}}?(?:{_NAME}|authorization|cookie)"
_NAME_FIELD = rf"\b(?:parameter)?(?:name|key)(?:{_QUOTE})? ?[:=] ?(?:{_QUOTE})?{_SETTING}"
_VALUE_FIELD = rf"value(?:{_QUOTE})? ?[:=] ?"
# Between a pair's two fields: punctuation, a new line and perhaps its number, or a `type` field.
_GAP = r"[^a-z{}]{1,80}(?:type[^a-z{}]{1,9}[a-z]{1,20}[^a-z{}]{1,80})?(?:parameter)?"
_AFTER_NAME = [
    # password: |, and the indented lines below it
    r": [|>][+-]?\r?\n(?P<indent> ++)([^\r\n]+(?:\r?\n(?P=indent)[^\r\n]*){0,200})",
    rf"[ \t]{{0,40}}:[ \t]{{1,40}}(?!{_QUOTE})({_REST})",  # password: a b c
    # password = a b c, up to the next name
    r"[ \t]{1,40}=[ \t]{1,40}((?!\\)[^\s\"'=]\S*+(?: {1,9}[^\s\"'=:]++(?![ \t]{0,40}[=:]))*)",
    rf"\\?[\"']?\]?[ \t]{{0,40}}(?:=>|:=|[:=])[ \t]{{0,40}}{_VALUE}",  # password=x
    r"(?:\s[^<>]{0,200})?>(?<!/>)\s{0,80}+(?:<!\[CDATA\[)?"  # <password>x</password>
    r"([^<\s][^<]{0,2000}?)\s{0,80}+(?:\]\]>)?</",
]

_SECRETS = [
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----([^-]{1,20000})",
    # A Base64 line of a private key, quoted without the BEGIN line.
    r"(?<![A-Za-z0-9+/])(?=[A-Za-z0-9+/]{64})(?=.{0,63}[A-Z]{2})(?=.{0,63}[a-z])"
    r"(?=.{0,63}[0-9][A-Za-z])([A-Za-z0-9+/]++={0,2})(?!\.\w)",
    # Vendors' tokens and JWTs.
    r"(?<![A-Za-z0-9_-])((?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|[sr]k_live_"
    r"|[sr]k_test_|whsec_|shpat_|AIza|npm_|pypi-)[\w-]{16,}|A[KS]IA[A-Z0-9]{16}"
    r"|hf_[A-Za-z0-9]{30,}|(?:eyJ[\w-]{8,}|SG)\.[\w-]{8,}\.[\w-]*)",
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)",
    # HTTP headers.
    r"(?i)(?:authorization|cookie)\\?[\"']?[ \t]?(?:=>|[:=])[ \t\\\"'\[]{0,5}?"
    r"([^\s\\\"'\[][^\r\n\"']*)",
    r"(?i)bearer ([\w.~+/=-]{12,})",
    # These two names are common in code, so the value must look random.
    rf"(?i)(?:session|auth)(?:{_QUOTE})? ?[:=] ?(?:{_QUOTE})?(?=[a-z_%+/=-]{{0,80}}\d)"
    r"([\w%+/=-][\w%.+/=-]{9,})",
    # URLs: `//user:x@host`, `//token@host` and `?sig=x`.
    r"://([^\s/:@]{0,200}:[^\s/]{1,500}|[\w-]{20,200})@",
    r"(?i)[?&;](?:[\w-]{1,40}[_-])?(?:key|sig|signature|auth|code|pass|session|hmac|jwt)="
    r"([^\s\"'&;#]+)",
    # Connection strings: Oracle's `user/x@db`, but not `some/package@1.2`, and Go's `user:x@tcp(`.
    r"(?i)(?:jdbc:oracle:\w{1,9}:|sqlplus )([^\s/@]{1,200}/\S{1,200})@",
    r"(?<![^\s=:\"'])([\w$#]{1,200}+/[^\s/@]{1,200}+)@(?!v?\d+\.\d+\b(?!\.\d+\.\d)|v\d|sha256)",
    r"(?<![^\s=\"'])([\w.-]{1,200}+:\S{1,200})@(?:tcp|unix)\(",
    r"(?i); ?(?:password|pwd)=([^\s;\"'{][^;\"'\r\n]{0,200});",
    # SQL, a setter, and files that put only a space after the name.
    rf"(?i)(?:identified (?:with \w{{1,40}} )?by |password[ (])(?P<q>{_QUOTE})({_UNTIL_CLOSED})",
    rf"\b(?:requirepass|login \S{{1,80}} password|ENV \w{{0,80}}?(?i:{_NAME})) {_SHELL_WORD}",
    # One rule for all that may follow a name, since looking for the names is the slow part.
    rf"(?im)(?=[_acekpst]){_NAME}(?:{'|'.join(_AFTER_NAME)})",
    # A setting given as a name and a value, in either order.
    rf"(?i){_NAME_FIELD}{_GAP}{_VALUE_FIELD}{_OPENING}((?(q){_UNTIL_CLOSED}|[^\r\n,}}]+))",
    rf"(?i)\b{_VALUE_FIELD}(?P<q>{_QUOTE})((?:\\.|[^\\\r\n]){{0,500}}?)(?P=q)[, ]\s{{0,80}}"
    rf"(?:{_QUOTE})?{_NAME_FIELD}{_QUOTE}",
    rf"(?i){_NAME_FIELD}{_QUOTE}>([^<\r\n]{{1,2000}})</",
    rf"(?i)<(?:name|key)>{_SETTING}</\w+>\s{{0,80}}<(?:value|string)>([^<]{{1,2000}})</",
    rf"(?i)[(\[]{_QUOTE}{_SETTING}{_QUOTE}, ?(?P<q>{_QUOTE})({_UNTIL_CLOSED})",
    # Command lines.
    rf"(?i)-(?:{_NAME}|(?:store|key)?pass|passin|passout|-cookie){_NEXT_WORD}{_SHELL_WORD}",
    rf"(?<![^\s\"'])(?:-[a-zA-Z]{{0,5}}[uU]{_NEXT_WORD}?|--(?:proxy-)?user(?:=|{_NEXT_WORD}))"
    rf"(?=[^\s:]{{0,200}}:){_SHELL_WORD}",
    rf"\b(?:mysql|mariadb)[\w-]{{0,9}}{_OPTIONS}-p{_SHELL_WORD}",
    rf"\b(?:sshpass|mongo\w{{0,7}}|(?:docker|podman|az) login){_OPTIONS}-p{_NEXT_WORD}?"
    rf"{_SHELL_WORD}",
    rf"\b(?:redis-cli{_OPTIONS}-a|curl{_OPTIONS}-b|sqlcmd{_OPTIONS}-P|ldap\w{{1,9}}{_OPTIONS}-w)"
    rf"{_NEXT_WORD}{_SHELL_WORD}",
]
_EMAIL = r"(?<![\w.+%-])([\w.+%-]{1,200}(?:@|%40)(?:[\w-]{1,63}\.){1,9}[^\W\d_]{2,})"
_IPS = [
    r"(?<![A-Za-z0-9])((?:[0-9A-Fa-f]{0,4}:){2,8}"
    r"(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9A-Fa-f]{0,4}))(?![A-Za-z0-9])",
    r"(?<![0-9])(?<![0-9]\.)([0-9]{1,3}(?:\.[0-9]{1,3}){3})(?![0-9])",
]

RULES = [
    (label, re.compile(pattern))
    for label, patterns in {"SECRET": _SECRETS, "EMAIL": [_EMAIL], "IP": _IPS}.items()
    for pattern in patterns
]
