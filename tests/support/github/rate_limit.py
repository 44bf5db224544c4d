"""GraphQL: what the query in hand costs."""

import graphql

from tests.support.github.cost import cost_of
from tests.support.github.engine import add_schema, resolver

add_schema("type RateLimit { cost: Int! } extend type Query { rateLimit: RateLimit }")


@resolver("Query", "rateLimit")
def rate_limit(root, request):
    if request.github.prefix:
        return None  # Enterprise Server keeps no rate limit by default.
    return {"cost": cost_of(graphql.parse(request.query), request.variables)[0]}
