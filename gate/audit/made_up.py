"""Made-up comments and diffs, so that the demo's findings can be graded with no GitHub."""

from random import Random

from pilots.github.review_comments import ReviewComment

# Each is a path, the diff's lines and the comment.
_SERIOUS = [
    (
        "billing/invoices.py",
        " def total(lines):\n-    return sum(line.cents for line in lines)\n"
        "+    return sum(line.cents for line in lines[1:])",
        "The slice drops the first line, so every invoice is short by that amount.",
    ),
    (
        "search/query.py",
        " def find(db, term):\n"
        "+    return db.execute(f\"SELECT * FROM pages WHERE title = '{term}'\")",
        "`term` comes from the request and goes straight into SQL. Pass it as a parameter.\n"
        '```\nreturn db.execute("SELECT * FROM pages WHERE title = %s", [term])\n```',
    ),
    (
        "jobs/retry.py",
        " while attempts < LIMIT:\n     if send(message):\n         break\n"
        "-    attempts += 1\n+    sleep(2**attempts)",
        "`attempts` no longer grows, so a message that always fails is retried for ever.",
    ),
    (
        "accounts/views.py",
        " def receipt(request, pk):\n-    order = request.user.orders.get(pk=pk)\n"
        "+    order = Order.objects.get(pk=pk)",
        "This no longer checks the owner. Anyone who is logged in can read any receipt.",
    ),
    (
        "reports/average.py",
        " def mean_wait(jobs):\n-    if not jobs:\n-        return None\n"
        "     return sum(job.wait for job in jobs) / len(jobs)",
        "With the guard gone, a day with no jobs raises `ZeroDivisionError`.",
    ),
]
_SLIGHT_OR_WRONG = [
    (
        "search/ranking.py",
        " def best(pages):\n+    res = sorted(pages, key=score)\n+    return res[:10]",
        "Consider a more descriptive name than `res`.",
    ),
    (
        "billing/tax.py",
        "+def with_tax(cents, rate):\n+    return round(cents * (1 + rate))",
        "This function has no docstring. Adding one would help readers.",
    ),
    (
        "jobs/files.py",
        " def read(path):\n+    with open(path) as source:\n+        return source.read()",
        "The file is never closed, which leaks a descriptor on each call.",
    ),
    (
        "accounts/names.py",
        " def initials(user):\n+    if user is None:\n+        return ''\n"
        "     return user.name[:1]",
        "`user` may be `None` on the last line, which would raise `AttributeError`.",
    ),
    (
        "reports/paging.py",
        "-PAGE_SIZE = 20\n+PAGE_SIZE = 25",
        "Consider making the page size configurable.",
    ),
]


def made_up_comment(identity: str, *, acted_on: bool) -> ReviewComment:
    """A made-up comment, seeded by its finding. Acted-on ones are more often serious."""
    rng = Random(identity)
    is_serious = rng.random() < (0.65 if acted_on else 0.1)
    path, lines, body = rng.choice(_SERIOUS if is_serious else _SLIGHT_OR_WRONG)
    start = rng.randint(10, 200)
    return ReviewComment(path=path, diff_hunk=f"@@ -{start} +{start} @@\n{lines}", body=body)
