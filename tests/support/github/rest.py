"""REST: the App, its installations, users and their roles."""

from datetime import UTC, datetime

from tests.support.github.protocol import Refusal, Reply, route
from tests.support.github.world import ROLES, moment, stamp

GHOST = {"id": 10137, "login": "ghost", "type": "User"}


def user_json(account):
    if account.deleted:
        return GHOST
    return {"id": account.database_id, "login": account.rest_login, "type": account.typename}


def repository_json(repository):
    return {
        "id": repository.database_id,
        "full_name": repository.full_name,
        "default_branch": repository.default_branch,
        "private": not repository.public,
    }


def _team_json(team):
    return {
        "id": team.id,
        "account": {"login": team.account} if isinstance(team.account, str) else team.account,
        "repository_selection": team.repository_selection,
        "permissions": team.permissions,
        "suspended_at": stamp(moment()) if team.suspended else None,
    }


def _found(thing):
    if thing is None:
        raise Refusal(404, "Not Found")
    return thing


@route("/app/installations", as_app=True)
def installations(request):
    return request.page([_team_json(team) for team in request.github.teams.values()])


@route(r"/app/installations/(\d+)", as_app=True)
def installation(request, id):
    return _team_json(_found(request.github.teams.get(int(id))))


@route(r"/app/installations/(\d+)/access_tokens", method="POST", as_app=True)
def access_token(request, id):
    team = _found(request.github.teams.get(int(id)))
    if team.suspended:
        raise Refusal(403, "This installation has been suspended")
    expires_at = stamp(datetime.fromtimestamp(request.github.now() + 3600, UTC))
    token = request.github.issue_token(team)
    grant = {"permissions": team.permissions, "repository_selection": team.repository_selection}
    return Reply(201, {"token": token, "expires_at": expires_at, **grant})


@route("/installation/repositories")
def repositories(request):
    own = [item for item in request.github.repositories.values() if item.team is request.team]
    return request.page([repository_json(item) for item in own], key="repositories")


@route("/repos/([^/]+/[^/]+)")
def repository(request, full_name):
    found = request.repository(full_name)
    if found.full_name.lower() != full_name.lower():
        moved = f"{request.github.url}/repositories/{found.database_id}"
        return Reply(301, {"message": "Moved Permanently"}, {"Location": moved})
    return repository_json(found)


@route(r"/repositories/(\d+)")
def repository_by_id(request, id):
    found = request.github.repositories.get(int(id))
    return repository_json(_found(found if request.sees(found) else None))


@route("/users/([^/]+)")
def user_by_login(request, login):
    return user_json(_found(request.github.find_account(login)))


@route(r"/user/(\d+)")
def user_by_id(request, id):
    living = (account for account in request.github.accounts if not account.deleted)
    return user_json(_found(next((a for a in living if a.database_id == int(id)), None)))


@route("/repos/([^/]+/[^/]+)/collaborators/([^/]+)/permission")
def permission(request, full_name, login):
    """A stranger gets a 200, and `permission` gives triage as read and maintain as write."""
    found, user = request.repository(full_name), _found(request.github.find_account(login))
    role = found.roles.get(user, "read" if found.public else "")
    name, base = (role, role) if isinstance(role, str) else role
    level = ROLES.index(base) if base else -1
    flags = ("pull", "triage", "push", "maintain", "admin")
    return {
        "permission": {"": "none", "triage": "read", "maintain": "write"}.get(base, base),
        "role_name": name,
        "user": user_json(user) | {"permissions": {f: level >= n for n, f in enumerate(flags)}},
    }
