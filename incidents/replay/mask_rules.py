"""The shapes of credentials, e-mail addresses and IP addresses, as regular expressions.

Each masks its last group. Every repeat is bounded or anchored, so time is linear in the text.
"""

import re

# Any `*_KEY` or `*Key`, except the few that name a database's or a cache's key.
_KEY = (
    r"(?:(?<=[a-z0-9][_.-])(?<!primary.)(?<!foreign.)(?<!cache.)(?<!sort.)key"
    r"|(?-i:(?<=[a-z])(?<!primary)(?<!foreign)(?<!cache)(?<!sort)Key|\bKEY))"
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|_pass|pwd|secret|token|credentials?"
    r"|(?:api|access|private|secret|account|signing|encryption)[_-]?key(?:_base)?"
    rf"|{_KEY}|sess(?:ion)?[_-]?id|(?<![a-z])sid)"
)
_QUOTE = r"\\?[\"']"
_OPENING = rf"(?P<q>{_QUOTE})?"
_UNTIL_CLOSED = r"(?:\\.|.)*?(?=(?P=q)|[\r\n]|\Z)"
_VALUE = rf"{_OPENING}((?(q){_UNTIL_CLOSED}|[^\s\"',;&=][^\s\"',;&]*))"
_SHELL_WORD = rf"{_OPENING}((?(q){_UNTIL_CLOSED}|[^\s\"'-]\S*))"
_OPTIONS = r"(?: [^\r\n]{0,300}?)?"
# To the end of the line, or of the JSON string that the line is quoted in.
_REST = r"[^\s\"'=](?:(?!\\?\"[,}\]]|\\?\"$)[^\r\n])*"
_NAME_FIELD = rf"\b(?:name|key)(?:{_QUOTE})? ?[:=] ?(?:{_QUOTE})?[\w.:-]{{0,80}}?{_NAME}"
_VALUE_FIELD = rf"value(?:{_QUOTE})? ?[:=] ?"
# Between a pair's two fields: punctuation, or a new line and perhaps its number.
_GAP = r"[^a-z{}]{1,80}"
_AFTER_NAME = [
    rf"[ \t]{{0,40}}:[ \t]{{1,40}}(?!{_QUOTE})({_REST})",  # password: a b c
    # password = a b c, up to the next name
    r"[ \t]{1,40}=[ \t]{1,40}((?!\\)[^\s\"'=]\S*+(?: {1,9}[^\s\"'=:]++(?![ \t]{0,40}[=:]))*)",
    rf"\\?[\"']?[ \t]{{0,40}}(?:=>|:=|[:=])[ \t]{{0,40}}{_VALUE}",  # password=x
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
    r"|[sr]k_test_|AIza|npm_|pypi-)[\w-]{16,}|A[KS]IA[A-Z0-9]{16}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    # HTTP headers.
    r"(?i)(?:authorization|cookie)\\?[\"']?[ \t]?(?:=>|[:=])[ \t\\\"'\[]{0,5}?"
    r"([^\s\\\"'\[][^\r\n\"']*)",
    r"(?i)bearer ([\w.~+/=-]{12,})",
    # URLs: `//user:x@host` and `?sig=x`.
    r"://([^\s/:@]{0,200}:[^\s/]{1,500})@",
    r"(?i)[?&;](?:[\w-]{1,40}[_-])?(?:key|sig|signature|auth|code|pass|session|hmac|jwt)="
    r"([^\s\"'&;#]+)",
    # Connection strings: Oracle's `user/x@db`, but not `some/package@1.2`, and Go's `user:x@tcp(`.
    r"(?i)(?:jdbc:oracle:\w{1,9}:|sqlplus )([^\s/@]{1,200}/\S{1,200})@",
    r"(?<![^\s=:\"'])([\w$#]{1,200}+/[^\s/@]{1,200}+)@(?!v?\d+\.\d+\b(?!\.\d+\.\d)|v\d|sha256)",
    r"(?<![^\s=\"'])([\w.-]{1,200}+:\S{1,200})@(?:tcp|unix)\(",
    # One rule for all that may follow a name, since looking for the names is the slow part.
    rf"(?im)(?=[_acekpst]){_NAME}(?:{'|'.join(_AFTER_NAME)})",
    # A setting given as a name and a value, in either order.
    rf"(?i){_NAME_FIELD}{_GAP}{_VALUE_FIELD}{_OPENING}((?(q){_UNTIL_CLOSED}|[^\r\n,}}]+))",
    rf"(?i)\b{_VALUE_FIELD}(?P<q>{_QUOTE})((?:\\.|[^\\\r\n]){{0,500}}?)(?P=q)[, ]\s{{0,80}}"
    rf"(?:{_QUOTE})?{_NAME_FIELD}{_QUOTE}",
    rf"(?i){_NAME_FIELD}{_QUOTE}>([^<\r\n]{{1,2000}})</",
    # Command lines.
    rf"(?i)-(?:{_NAME}|pass) {_SHELL_WORD}",
    rf"(?<!\S)(?:-[a-zA-Z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =])(?=[^\s:]{{0,200}}:){_SHELL_WORD}",
    rf"\b(?:mysql|mariadb)[\w-]{{0,9}}{_OPTIONS} -p{_SHELL_WORD}",
    rf"\b(?:sshpass|mongo\w{{0,7}}|(?:docker|podman|az) login){_OPTIONS} -p ?{_SHELL_WORD}",
    rf"\bredis-cli{_OPTIONS} -a {_SHELL_WORD}",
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
