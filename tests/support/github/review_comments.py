"""REST: one inline comment, with its diff."""

from tests.support.github.protocol import Refusal, route
from tests.support.github.review_threads import ReviewThread


@route(r"/repos/([^/]+/[^/]+)/pulls/comments/(\d+)", needs="pull_requests")
def review_comment(request, full_name, id):
    repository = request.repository(full_name)
    for thread in list(request.github.nodes.values()):
        if isinstance(thread, ReviewThread) and thread.repository is repository:
            for comment in thread.comments:
                if comment.full_database_id == int(id):
                    return {
                        "id": comment.full_database_id,
                        "path": thread.path,
                        "diff_hunk": comment.diff_hunk,
                        "body": comment.body,
                    }
    raise Refusal(404, "Not Found")
