"""Django's settings. `docs/settings.md` describes each variable."""

import secrets
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote, urlsplit

import platformdirs

from graft import config
from graft.environment import Environment

_env = Environment()

# Graft

GRAFT_ENV_FILE = _env.file
GRAFT_DATA_DIR = _env.get(
    "GRAFT_DATA_DIR",
    config.folder if _env.standalone else config.private_folder,
    platformdirs.user_data_dir("graft"),
)
GRAFT_PUBLIC_URL = _env.get("GRAFT_PUBLIC_URL", config.public_url)
GRAFT_WEB_WORKERS = _env.get("GRAFT_WEB_WORKERS", config.processes, "2")
GRAFT_JOB_WORKERS = _env.get("GRAFT_JOB_WORKERS", config.processes, "2")

GITHUB_API_URL = _env.get("GITHUB_API_URL", config.api_url, "https://api.github.com")
GITHUB_APP_ID = _env.get("GITHUB_APP_ID", config.app_id)
GITHUB_APP_PRIVATE_KEY_PATH = _env.get("GITHUB_APP_PRIVATE_KEY_PATH", config.optional_file)
GITHUB_WEBHOOK_SECRET = _env.text("GITHUB_WEBHOOK_SECRET")
GRAFT_BASELINE_GITHUB_TOKEN = _env.text("GRAFT_BASELINE_GITHUB_TOKEN")
GH_TOKEN = _env.text("GH_TOKEN")

GRAFT_AGENT_LOGINS = _env.get("GRAFT_AGENT_LOGINS", config.names)
GRAFT_AGENT_COAUTHOR_EMAILS = _env.get(
    "GRAFT_AGENT_COAUTHOR_EMAILS",
    config.names,
    """
    noreply@anthropic.com
    noreply@openai.com
    cursoragent@cursor.com
    aider@aider.chat
    noreply@aider.dev
    209825114+claude[bot]@users.noreply.github.com
    198982749+copilot@users.noreply.github.com
    223556219+copilot@users.noreply.github.com
    161369871+google-labs-jules[bot]@users.noreply.github.com
    158243242+devin-ai-integration[bot]@users.noreply.github.com
    """,
)
GRAFT_METRICS_EXCLUDED_AUTHORS = _env.get(
    "GRAFT_METRICS_EXCLUDED_AUTHORS", config.names, "dependabot[bot],renovate[bot]"
)
GRAFT_INCIDENT_LABEL = _env.get("GRAFT_INCIDENT_LABEL", config.unless_off, "incident")
GRAFT_LLM_DAILY_TOKEN_BUDGET = _env.get("GRAFT_LLM_DAILY_TOKEN_BUDGET", config.count, "2000000")

GRAFT_SYNC_CRON = _env.get("GRAFT_SYNC_CRON", config.cron, "*/10 * * * *")
GRAFT_FEEDBACK_POLL_CRON = _env.get("GRAFT_FEEDBACK_POLL_CRON", config.cron, "*/15 * * * *")
GRAFT_METRICS_ROLLUP_CRON = _env.get("GRAFT_METRICS_ROLLUP_CRON", config.cron, "15 2 * * *")

GRAFT_INCIDENT_MASK = _env.get("GRAFT_INCIDENT_MASK", config.flag, "false")
GRAFT_MODEL_API_KEY = _env.text("GRAFT_MODEL_API_KEY")

GRAFT_SETTING_WARNINGS = _env.check_spelling()

# Storage and jobs

# For the replay's sandbox to hide, even when the database is not opened.
GRAFT_SQLITE_FILE = config.sqlite_file(_env.values.get("DATABASE_URL", "").strip())
if _env.standalone:  # The SQLite database and the generated key would each create a file.
    DATABASES, SECRET_KEY = {}, secrets.token_urlsafe()
else:
    _sqlite = f"sqlite:///{quote(str(GRAFT_DATA_DIR))}/graft.sqlite3"
    DATABASES = {"default": _env.get("DATABASE_URL", config.database, _sqlite)}
    SECRET_KEY = _env.text("SECRET_KEY") or config.generated_secret(GRAFT_DATA_DIR)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

GRAFT_JOB_TIMEOUT = timedelta(minutes=5)
Q_CLUSTER = {
    "name": "graft",
    "orm": "default",
    "broker_class": "pilots.jobs.broker.Broker",
    "workers": GRAFT_JOB_WORKERS,
    "timeout": int(GRAFT_JOB_TIMEOUT.total_seconds()),
    # Three time-outs: a message is leased when prefetched, and may wait behind two others.
    "retry": int(GRAFT_JOB_TIMEOUT.total_seconds()) * 3 + 60,
    "queue_limit": 1,
    "max_attempts": 3,
    "ack_failures": False,
    "save_limit": -1,  # outcomes are kept in `pilots.Job`
    "catch_up": False,
    "time_zone": "UTC",
}

# Web

DEBUG = False

_public = urlsplit(GRAFT_PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [GRAFT_PUBLIC_URL]
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = int(timedelta(days=365).total_seconds())
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "graft",
    "gate",
    "metrics",
    "incidents.replay",
    "incidents",
    "pilots",
    # The admin's pages are loaded by `graft.urls`, so that a command need not import them.
    "graft.apps.ConsoleConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django_q",
    "axes",
]
MIDDLEWARE = [
    "graft.probes.middleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "graft.api.errors.json_errors",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "graft.urls"
WSGI_APPLICATION = "graft.wsgi.application"

# Templates and styles are beside the package in a checkout, and inside it in the wheel.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
# ninja's files for the API docs page. Installing it as an app would slow every command.
_ninja = Path(find_spec("ninja").origin).parent  # type: ignore[arg-type, union-attr]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates", _ninja / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"console": "graft.console.tags"},
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static", _ninja / "static"]
WHITENOISE_USE_FINDERS = True

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
# Lock out by name and address together: anyone can type a name, and an office shares an address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "graft.server.address.client_address"
AXES_HANDLER = "graft.server.lockout.LockoutHandler"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "console/locked_out.html"

TIME_ZONE = "UTC"
USE_TZ = True
USE_I18N = False
FORMAT_MODULE_PATH = "graft.console.formats"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django-q": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
    },
}
