"""Compare review bots by what became of their findings.

`rows` -> `tally` -> `intervals`, `pairs` and `cost` -> `build` -> `document` are pure functions.
`answer` words the result, and `markdown` and `page` present it. `from_github` is the token form,
and `scope` and `stored` are the console's.
"""
