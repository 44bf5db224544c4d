"""Tell source and configuration files from tests, docs and generated files, by their paths.

The baselines use this, so it shares nothing with an investigator's rules: tuning one must not
move the yardstick.
"""

import re
from pathlib import PurePosixPath

_OTHER_FOLDERS = re.compile(
    r"(?i)(?:tests?|specs?|__tests__|testdata|fixtures|docs?|examples?|benchmarks?|vendor"
    r"|node_modules|change(?:s|log(?:\.d)?)|\.(?:github|changeset|circleci))"
)
_OTHER_FILES = re.compile(
    r"(?i:test_.*|conftest\.py|tests?\.\w+|.*[._-](?:test|spec|min|lock)\.\w+|\.git\w+"
    r"|(?:changes|changelog|history|news|readme|licen[cs]e|authors|notice)(?:\.txt)?"
    r"|.*\.(?:md|rst|adoc|rdoc|lock|sum|map|snap|po|csv|png|jpe?g|gif|svg|ico|pdf|jar|gz|zip))"
    r"|.*Tests?\.\w+"
)
_CONFIGURATION = re.compile(
    r"(?i).*\.(?:ya?ml|toml|json|xml|ini|cfg|conf|properties|env|tf|tfvars|txt|mod)"
    r"|\.env.*|dockerfile"
)


def is_source(path: str) -> bool:
    *folders, name = path.split("/")
    return not _OTHER_FILES.fullmatch(name) and not any(map(_OTHER_FOLDERS.fullmatch, folders))


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.fullmatch(PurePosixPath(path).name))
