"""What GitHub charges for a GraphQL query. It depends on the query alone, not on the answer."""

import graphql


def cost_of(document, variables):
    """Return the query's points, and the most nodes that it could return.

    Each connection counts once for every parent that could exist. The points are that count
    over 100, rounded, and at least 1.
    """
    fragments = {
        part.name.value: part
        for part in document.definitions
        if isinstance(part, graphql.FragmentDefinitionNode)
    }

    def walk(owner, parents):
        for item in owner.selection_set.selections if owner.selection_set else ():
            if isinstance(item, graphql.FragmentSpreadNode):
                yield from walk(fragments[item.name.value], parents)
            elif size := _page_size(item, variables):
                yield parents, parents * size
                yield from walk(item, parents * size)
            else:
                yield from walk(item, parents)

    connections = list(walk(graphql.get_operation_ast(document), 1))
    requests = sum(parents for parents, _ in connections)
    return max(1, (requests + 50) // 100), sum(nodes for _, nodes in connections)


def _page_size(selection, variables):
    for argument in getattr(selection, "arguments", None) or ():
        if argument.name.value in ("first", "last"):
            return graphql.value_from_ast_untyped(argument.value, variables)
    return None
