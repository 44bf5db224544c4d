"""The real settings, kept away from the developer's own `.env`, data and accounts."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="graft-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

for _name in list(os.environ):
    if _name.startswith(("GRAFT_", "GITHUB_", "OPENAI_", "ANTHROPIC_")) and "BENCH" not in _name:
        del os.environ[_name]
os.environ |= {
    "GRAFT_DATA_DIR": _folder,
    "GRAFT_ENV_FILE": os.devnull,
    "GITHUB_API_URL": "http://127.0.0.1:9",
    "SECRET_KEY": "made-up-for-tests-0123456789-abcdefghijklmnopqrstuvwxyz",
}
if not os.environ.get("DATABASE_URL", "").startswith("postgres"):
    os.environ.pop("DATABASE_URL", None)
# Or each process that a test starts would compile the project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

from graft.settings import *  # noqa: E402, F403
from graft.settings import DATABASES  # noqa: E402

# A file rather than memory, so that the servers and workers that tests start can share it.
DATABASES["default"]["TEST"] = {
    "NAME": f"test_graft_{os.getpid()}" if "DATABASE_URL" in os.environ else f"{_folder}/test.db"
}
PASSWORD_HASHERS = [
    "tests.support.hashers.QuickHasher",
    "django.contrib.auth.hashers.MD5PasswordHasher",  # for the user in the released database
]
WHITENOISE_AUTOREFRESH = True  # Or each new test client would index every static file.
