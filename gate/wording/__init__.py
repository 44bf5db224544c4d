"""The report's sentences and table rows, which the Markdown and the console both print."""
