from django.dispatch import Signal

pull_request_read = Signal()
"""Sent after a live pull request is read, outside any transaction.

`change` is its row, not yet updated, and `pull` the `pilots.github.pulls.PullRequest`, whose text
must not be stored or logged. The read counts as done only once every receiver has returned, so a
receiver may see the same pull request again.
"""
