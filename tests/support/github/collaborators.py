"""GraphQL: a collaborator's role in a repository."""

from tests.support.github.engine import Failure, add_schema, resolver

add_schema("""
    enum RepositoryPermission { READ TRIAGE WRITE MAINTAIN ADMIN }
    type RepositoryCollaboratorEdge { permission: RepositoryPermission!, node: User! }
    type Collaborators { edges: [RepositoryCollaboratorEdge] }
    extend type Repository { collaborators(login: String!, first: Int!): Collaborators }
""")


@resolver("Repository", "collaborators", needs="metadata")
def collaborators(repository, request, login, first):
    """A custom role is given as its base role, and a stranger is not listed."""
    if request.github.hides_collaborators:
        raise Failure("FORBIDDEN")
    user = request.github.find_account(login)
    role = repository.roles.get(user, "")
    base = role if isinstance(role, str) else role[1]
    return {"edges": [{"permission": base.upper(), "node": user}] if base else []}
